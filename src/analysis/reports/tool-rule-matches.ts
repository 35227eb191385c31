/** Whether each of a policy's rules for tools has any effect on a run. */
import { formatPath, type JsonPath } from "../../base/error";
import { stringifyJson } from "../../base/json";
import { plural } from "../../base/wording";
import type { Replay } from "../../replay/replay";
import { unbindArguments, unbindSchema } from "../../tools/bind";
import { select } from "../../tools/select";
import { escapesSelect, readAs } from "../../tools/shape";
import { textOf } from "../../transcript/parts";
import { toolNamesIn, usesByTool } from "./tool-use";

/** Whether one rule has any effect on this run, and what to say if not. */
interface RuleMatch {
  path: JsonPath;
  isMatched: boolean;
  message: string;
}

export function* judgeToolRules(replay: Replay): Generator<RuleMatch> {
  const { bind = {}, each = {} } = replay.settings.tools;
  if (Object.keys({ ...bind, ...each }).length === 0) return;
  const uses = usesByTool(replay.messages, replay.agent.name);
  const definitions = replay.full.outcomes.at(-1)?.call.tools ?? [];
  const tools = toolNamesIn(uses, definitions);
  const match = (path: JsonPath, isMatched: boolean, fault: string): RuleMatch => ({
    path: ["tools", ...path],
    isMatched,
    message: `${formatPath(["tools", ...path.slice(0, -1)])}: ${fault}`,
  });
  const has = (name: string, bound: string) =>
    definitions.some(
      (tool) => tool.name === name && unbindSchema(tool.parameters ?? {}, [bound]).slots.length > 0,
    ) ||
    (uses.get(name)?.calls ?? []).some(
      ({ part }) => unbindArguments(part.args, [bound]).removed.length > 0,
    );

  for (const bound of Object.keys(bind)) {
    const isMatched = tools.some((name) => has(name, bound));
    yield match(["bind", bound], isMatched, `no tool has a parameter ${stringifyJson(bound)}`);
  }
  for (const [name, rule] of Object.entries(each)) {
    yield match(["each", name], tools.includes(name), `there is no tool ${stringifyJson(name)}`);
    if (!tools.includes(name)) continue;
    const results = (uses.get(name)?.results ?? []).map(({ part }) => readAs(part, rule));
    const unread = results.filter((part) => escapesSelect(part, { each }) === "it is not JSON");
    if (unread.length > 0) {
      const fault = `select cannot read ${plural(unread.length, "result")}, sent whole for not being JSON`;
      yield match(["each", name, "select"], false, fault);
    }
    for (const bound of Object.keys(rule.bind ?? {})) {
      const fault = `it has no parameter ${stringifyJson(bound)}`;
      yield match(["each", name, "bind", bound], has(name, bound), fault);
    }
    const texts = results.flatMap((part) => (part.isError ? [] : part.content.map(textOf)));
    if (texts.length === 0) continue;
    for (const [at, path] of (rule.select ?? []).entries()) {
      const isMatched = texts.some((text) => select(text, [path])?.matched.length);
      yield match(["each", name, "select", at], isMatched, `${path} never matches`);
    }
  }
}
