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

export function judgeToolRules(replay: Replay): RuleMatch[] {
  const { bind = {}, each = {} } = replay.settings.tools;
  if (Object.keys({ ...bind, ...each }).length === 0) return [];
  const uses = usesByTool(replay.messages, replay.agent.name);
  const definitions = replay.full.outcomes.at(-1)?.call.tools ?? [];
  const tools = toolNamesIn(uses, definitions);
  const verdict = (path: JsonPath, isMatched: boolean, fault: string): RuleMatch => ({
    path: ["tools", ...path],
    isMatched,
    message: `${formatPath(["tools", ...path.slice(0, -1)])}: ${fault}`,
  });
  const has = (name: string, bound: string) =>
    definitions.some(
      (tool) => tool.name === name && unbindSchema(tool.parameters ?? {}, [bound]).slots.length > 0,
    ) ||
    (uses
      .get(name)
      ?.calls.some(({ part }) => unbindArguments(part.args, [bound]).removed.length > 0) ??
      false);
  return [
    ...Object.keys(bind).map((bound) =>
      verdict(
        ["bind", bound],
        tools.some((name) => has(name, bound)),
        `no tool has a parameter ${stringifyJson(bound)}`,
      ),
    ),
    ...Object.entries(each).flatMap(([name, rule]) => {
      const exists = verdict(
        ["each", name],
        tools.includes(name),
        `there is no tool ${stringifyJson(name)}`,
      );
      if (!exists.isMatched) return [exists];
      const results = (uses.get(name)?.results ?? []).map(({ part }) => readAs(part, rule));
      const texts = results.flatMap((part) => (part.isError ? [] : part.content.map(textOf)));
      const unread = results.filter(
        (part) => escapesSelect(part, { each }) === "it is not JSON",
      ).length;
      return [
        exists,
        ...(unread > 0
          ? [
              verdict(
                ["each", name, "select"],
                false,
                `select cannot read ${plural(unread, "result")}, sent whole for not being JSON`,
              ),
            ]
          : []),
        ...Object.keys(rule.bind ?? {}).map((bound) =>
          verdict(
            ["each", name, "bind", bound],
            has(name, bound),
            `it has no parameter ${stringifyJson(bound)}`,
          ),
        ),
        ...(texts.length > 0 ? (rule.select ?? []) : []).map((path, at) =>
          verdict(
            ["each", name, "select", at],
            texts.some((text) => select(text, [path])?.matched.length),
            `${path} never matches`,
          ),
        ),
      ];
    }),
  ];
}
