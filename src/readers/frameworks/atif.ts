/** The Agent Trajectory Interchange Format. A step holds a call together with its results. */
import { InputError, within, type Place } from "../../base/error";
import {
  asArray,
  asObject,
  asString,
  dig,
  isObject,
  stringifyJson,
  type JsonObject,
} from "../../base/json";
import type { TranscriptBuilder, MessageFacts } from "../../transcript/builder";
import type { CallPart, Part } from "../../transcript/parts";
import { MAIN_AGENT } from "../../transcript/transcript";
import { AgentNames } from "../shared/agent-names";
import { expectObject, readEach, readKeyword, asText, readTime } from "../shared/fields";
import type { Beside, LogFormat } from "../format";
import { readLooseCalls, readLooseContent, reasoningParts } from "../shared/loose";
import { readTools } from "../shared/tools";
import { countsIn, usageReader } from "../shared/usage";

export const atif: LogFormat = {
  id: "atif",
  title: "ATIF",
  document: {
    recognises: (document) => readKeyword(dig(document, "schema_version")).startsWith("atif-v"),
    read: (document, builder, place, beside) =>
      new TrajectoryReader(builder, beside).read(document, place, MAIN_AGENT),
  },
};

class TrajectoryReader {
  private readonly names = new AgentNames();
  /** Files may name each other, and an embedded trajectory is also named by the step that ran it. */
  private readonly seen = new Set<unknown>();
  /** The agents whose conversations have begun, not counting any copied context. */
  private readonly begun = new Set<string>();

  constructor(
    private readonly builder: TranscriptBuilder,
    private readonly beside: Beside | undefined,
  ) {}

  read(value: unknown, place: Place, agent: string): void {
    this.seen.add(value).add(place.file);
    const trajectory = expectObject(value, place, "a trajectory");
    const steps = asArray(trajectory.steps);
    if (!steps) throw new InputError(place, 'expected "steps" to be a list');
    const { model_name: model, tool_definitions: tools } = asObject(trajectory.agent) ?? {};
    if (tools)
      this.builder.factsOf(agent).tools = readTools({ tools }, "openai", within(place, "agent"));

    const embedded = (asArray(trajectory.subagent_trajectories) ?? []).map((value, index) => ({
      value,
      place: within(place, "subagent_trajectories", index),
    }));
    readEach({ list: steps, path: ["steps"] }, this.builder, place, (value, _, at) => {
      const step = expectObject(value, at, "a step");
      const results = asArray(dig(step, "observation", "results"))?.filter(isObject) ?? [];
      const compaction = step.is_copied_context === true && this.begun.has(agent);
      const facts = { place: at, time: readTime(step.timestamp), audience: [agent], compaction };
      const calls = this.readStep(step, facts, agent, asString(model));
      const references = results.flatMap((result) => asArray(result.subagent_trajectory_ref) ?? []);
      for (const reference of references) {
        const id = dig(reference, "trajectory_id");
        const own = embedded.find(({ value }) => id && dig(value, "trajectory_id") === id);
        this.readSubAgent(own ?? this.find(dig(reference, "trajectory_path")));
      }
      this.readResults(step, results, calls, facts);
    });
    for (const unnamed of embedded) this.readSubAgent(unnamed);

    const { continued_trajectory_ref: sequelName } = trajectory;
    const sequel = sequelName ? this.find(sequelName) : undefined;
    if (sequel) this.read(sequel.value, sequel.place, agent);
  }

  /** Adds the step's own message, and returns its calls. */
  private readStep(
    step: JsonObject,
    facts: MessageFacts,
    agent: string,
    usualModel?: string,
  ): CallPart[] {
    const { builder } = this;
    const parts = readLooseContent(step.message);
    const source = readKeyword(step.source);
    const isCopy = step.is_copied_context === true;
    if (source === "system") {
      const role = this.begun.has(agent) ? "user" : "system";
      // A copy of the prompt has never left the view, and a note of a compaction is not sent.
      const audience = facts.compaction || managementOf(step) ? [] : facts.audience;
      builder.add({ ...facts, role, parts, audience, compaction: false });
      return [];
    }
    if (!isCopy) this.begun.add(agent);
    if (source === "user") {
      builder.add({ ...facts, role: "user", parts, typed: !facts.compaction });
      return [];
    }
    if (source !== "agent")
      throw new InputError(
        facts.place,
        `this step has the source ${stringifyJson(step.source)}; expected system, user or agent`,
      );

    const calls = readLooseCalls(step.tool_calls);
    // A step may stand for no call, or for several whose usage is added up.
    const callCount = isCopy ? 0 : (countsIn(step)("llm_call_count") ?? 1);
    const usage = callCount === 1 ? readUsage(step.metrics) : undefined;
    const reply = [...reasoningParts(step.reasoning_content), ...parts, ...calls];
    builder.add(
      { ...facts, role: "assistant", author: agent, parts: reply },
      callCount > 0 ? { model: asString(step.model_name) ?? usualModel, usage } : undefined,
    );
    return calls;
  }

  private readResults(
    step: JsonObject,
    results: JsonObject[],
    calls: CallPart[],
    facts: MessageFacts,
  ): void {
    const unnamed = calls.filter(
      ({ id }) => !results.some((result) => result.source_call_id === id),
    );
    for (const result of results) {
      const content = readLooseContent(result.content);
      // Results without ids answer the calls in order.
      const callId = asString(result.source_call_id) ?? unnamed.shift()?.id;
      if (callId === undefined && content.length === 0) continue;
      if (readKeyword(step.source) !== "agent") {
        const compaction = facts.compaction || dig(managementOf(step), "boundary") === "replace";
        this.builder.add({ ...facts, role: "user", parts: content, compaction });
      } else {
        const part: Part = { kind: "result", callId, content, tool: "observation" };
        this.builder.add({ ...facts, role: callId === undefined ? "user" : "tool", parts: [part] });
      }
    }
  }

  private readSubAgent(found: { value: unknown; place: Place } | undefined): void {
    if (!found || this.seen.has(found.value)) return;
    const name = asString(dig(found.value, "agent", "name")) || "sub-agent";
    this.builder.tolerate(() => this.read(found.value, found.place, this.names.take(name)));
  }

  private find(name: unknown): ReturnType<Beside> {
    const found = this.builder.tolerate(() => this.beside?.(asText(name)));
    if (!found) this.builder.skip("trajectory that is not in this folder");
    return found && !this.seen.has(found.place.file) ? found : undefined;
  }
}

const managementOf = (step: JsonObject) => dig(step, "extra", "context_management");

const readUsage = usageReader({
  inputTokens: ["prompt_tokens"],
  cacheReadTokens: ["cached_tokens"],
  cacheWriteTokens: ["extra/cache_creation_input_tokens"],
  outputTokens: ["completion_tokens"],
});
