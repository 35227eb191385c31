import { remember } from "../base/remember";
import { didYouMean } from "../base/nearest";
import { formatCount } from "../base/wording";
import { entriesAt, messageAt } from "../engine/view";
import type { Replay } from "../engine/replay";
import type { Model } from "../models/catalogue";
import type { Encoding } from "../models/rules";
import type { Window } from "../models/window";
import type { Fault } from "../policy/issues";
import { policyError, reserveFault, type PolicyFile } from "../policy/parse";
import { PRESETS, type Settings } from "../policy/presets";
import { lineageOf, settingsFor } from "../policy/resolve";
import type { CountTokens } from "../tokens/counter";
import { measureWith } from "../tokens/measure";
import { createMeter } from "../tokens/meter";
import type { Sizes } from "../tokens/sizes";
import type { Message, Transcript } from "../transcript/transcript";
import type { View } from "../writers/view";
import { windowFor } from "./calls";
import { RecordedAgent } from "./recorded-agent";

/** One agent's history under one set of settings: a column in the editor. */
export interface AgentRun {
  readonly name: string;
  readonly kind: "agent" | "what-if" | "recorded";
  readonly model: string | undefined;
  readonly window: Window;
  readonly replay: Replay;
  readonly full: Replay;
}

export interface PolicyRun {
  /** The transcript's agents in the order of their first calls, then the what-ifs. */
  readonly agents: readonly AgentRun[];
  /** Sections of the policy for agents that this transcript does not have. */
  readonly strays: readonly Fault[];
}

/** One open transcript. It remembers counts and replays, so only what a policy changes is redone. */
export class Session {
  private readonly agents: ReadonlyMap<string, RecordedAgent>;
  private readonly latest = new Map<string, { key: string; run: AgentRun }>();

  constructor(
    readonly transcript: Transcript,
    counterFor: (encoding: Encoding) => CountTokens,
  ) {
    const byEncoding = remember((encoding: Encoding) =>
      measureWith(createMeter(counterFor(encoding))),
    );
    const sizesFor = ({ encoding }: Model) => byEncoding(encoding);
    this.agents = new Map(
      transcript.agents.map((agent) => [
        agent.name,
        new RecordedAgent(agent, transcript, sizesFor),
      ]),
    );
  }

  run(file: PolicyFile): PolicyRun {
    const { policy } = file;
    const agents: AgentRun[] = [];
    const strays: Fault[] = [];
    for (const name of new Set([...this.agents.keys(), ...Object.keys(policy.agents ?? {})])) {
      const [source, ...whatIfs] = lineageOf(policy, name);
      const recorded = this.agents.get(source);
      if (whatIfs.length > 0 && this.agents.has(name)) {
        const reason = `the transcript has an agent of this name, so the what-if needs another`;
        throw policyError(file, { path: ["agents", name], reason });
      }
      if (!recorded) {
        const hint = didYouMean(source, [...this.agents.keys()]);
        const path = whatIfs.length > 0 ? ["agents", name, "replays"] : ["agents", name];
        strays.push({
          path,
          reason: `the transcript has no agent ${JSON.stringify(source)}. ${hint}`,
        });
        continue;
      }
      const run = this.runAgent(
        name,
        whatIfs.length > 0 ? "what-if" : "agent",
        recorded,
        settingsFor(policy, name),
      );
      const smallest = run.replay.outcomes.reduce(
        (least, { call }) => Math.min(least, call.windowTokens),
        Infinity,
      );
      const fault = reserveFault(policy, name, smallest);
      if (fault) throw policyError(file, fault);
      agents.push(run);
    }
    return { agents, strays };
  }

  /** What really happened to an agent whose log holds compactions of its own. */
  asRecorded(agent: string): AgentRun | undefined {
    const recorded = this.agents.get(agent);
    if (!recorded?.hasCompactions) return undefined;
    const settings: Settings = { ...PRESETS.recorded, protect: [], others: "text" };
    return this.runAgent(`${agent} as recorded`, "recorded", recorded, settings);
  }

  /** How a message is counted in the full transcript: as for the agent that wrote it or was sent it. */
  sizesOf({ author, audience }: Message): Sizes | undefined {
    const [first] = this.agents.values();
    return (this.agents.get(author ?? audience?.[0] ?? "") ?? first)?.sizes;
  }

  view({ replay }: AgentRun, step: number): View {
    return {
      model: replay.settings.model ?? replay.agent.cycles[step]?.model,
      tools: replay.agent.tools,
      messages: entriesAt(replay.history, step).map((entry) => messageAt(entry, step, replay)),
      request: this.transcript.request,
    };
  }

  private runAgent(
    name: string,
    kind: AgentRun["kind"],
    recorded: RecordedAgent,
    settings: Settings,
  ): AgentRun {
    const key = JSON.stringify([kind, recorded.agent.name, settings]);
    const latest = this.latest.get(name);
    if (latest?.key === key) return latest.run;
    const run = {
      name,
      kind,
      model: settings.model ?? recorded.model,
      window: windowFor(recorded.agent, recorded.model, settings),
      replay: recorded.replay(settings),
      full: recorded.full(settings),
    };
    this.latest.set(name, { key, run });
    return run;
  }
}

/** What a reader should know about where an agent's window came from. */
export function windowNotice({ model, window }: AgentRun): string | undefined {
  if (window.source !== "assumed") return undefined;
  const cause = model ? `The window of ${model} is not known` : "The transcript names no model";
  return `${cause}, so ${formatCount(window.tokens)} tokens are assumed. Set "window" in the policy.`;
}
