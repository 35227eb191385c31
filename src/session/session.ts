import { didYouMean } from "../base/nearest";
import { remember } from "../base/remember";
import type { Model } from "../models/catalogue";
import type { Encoding } from "../models/schema";
import type { Fault } from "../policy/issues";
import { policyError, reserveFault, type PolicyFile } from "../policy/parse";
import { presetSettings, type Settings } from "../policy/presets";
import { lineageOf, settingsFor } from "../policy/resolve";
import type { CountTokens } from "../tokens/counter";
import { measureWith } from "../tokens/measure";
import { createMeter } from "../tokens/meter";
import type { Accuracy, Sizes } from "../tokens/sizes";
import type { Message, Transcript } from "../transcript/transcript";
import { viewAt, type View } from "../writers/view";
import type { AgentRun } from "./agent-run";
import { RecordedAgent } from "./recorded-agent";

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
    const dialect = transcript.messages[0]?.dialect;
    const sizesFor = remember((model: Model) =>
      measureWith(createMeter(model, dialect, counterFor(model.encoding))),
    );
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
  asRecorded({ replay }: AgentRun): AgentRun | undefined {
    const recorded = this.agents.get(replay.agent.name);
    if (!recorded?.hasCompactions) return undefined;
    const settings = { ...presetSettings("recorded"), models: replay.settings.models };
    return this.runAgent(`${replay.agent.name} as recorded`, "recorded", recorded, settings);
  }

  /** How good the full transcript's own counts are. */
  get accuracy(): Accuracy {
    return [...this.agents.values()].every(({ ownSizing }) => ownSizing.isCalibrated)
      ? "calibrated"
      : "estimated";
  }

  /** How the full transcript counts a message: as for the agent that wrote it or was sent it. */
  sizesOf({ author, audience }: Pick<Message, "author" | "audience">): Sizes | undefined {
    const [first] = this.agents.values();
    return (this.agents.get(author ?? audience?.[0] ?? "") ?? first)?.ownSizing.sizes;
  }

  view({ replay, cacheSetting: { models, ttl } }: AgentRun, step: number): View {
    const { agent, settings, outcomes } = replay;
    return {
      ...viewAt(replay, step, outcomes[step], { kind: models[step]?.cache.kind ?? "none", ttl }),
      model: settings.model ?? agent.cycles[step]?.model,
      tools: agent.tools,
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
      window: recorded.window(settings),
      ...recorded.simulate(settings),
      full: recorded.full(settings),
      recordedCosts: recorded.recordedCosts(settings),
    };
    this.latest.set(name, { key, run });
    return run;
  }
}
