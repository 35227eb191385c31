import { toolReport, type ToolReport } from "../analysis/tool-report";
import { didYouMean } from "../base/nearest";
import type { Encoding } from "../models/schema";
import type { Fault } from "../policy/issues";
import { policyError, reserveFault, type PolicyFile } from "../policy/parse";
import { presetSettings, type Settings } from "../policy/presets";
import { lineageOf, settingsFor } from "../policy/resolve";
import type { CountTokens } from "../tokens/counter";
import type { Accuracy, Sizes } from "../tokens/sizes";
import type { Message, ToolDefinition, Transcript } from "../transcript/transcript";
import { viewAt, type View } from "../writers/view";
import type { AgentRun } from "./agent-run";
import { sentAt } from "./as-sent";
import { estimator } from "./estimates";
import { RecordedAgent, type Services, type Simulation } from "./recorded-agent";
import { NO_TOOLS } from "./tooling";

export interface PolicyRun {
  /** The transcript's agents in the order of their first calls, then the what-ifs. */
  readonly agents: readonly AgentRun[];
  /** Sections of the policy for agents that this transcript does not have. */
  readonly strays: readonly Fault[];
}

export interface SessionOptions {
  findSummary?: Services["findSummary"];
  /** The same transcript before it grew, whose counts still hold. */
  earlier?: Session;
  /** The tools in a policy's `tools.sources`. */
  readSources?: (policyFile: string, sources: readonly string[]) => readonly ToolDefinition[];
}

/** One open transcript. It remembers counts and replays, so only what a policy changes is redone. */
export class Session {
  private readonly agents: ReadonlyMap<string, RecordedAgent>;
  private readonly readSources: Required<SessionOptions>["readSources"];
  private readonly estimatesFor: Services["estimatesFor"];
  private readonly latest = new Map<string, { key: string; run: AgentRun }>();

  constructor(
    readonly transcript: Transcript,
    counterFor: (encoding: Encoding) => CountTokens,
    { findSummary = () => undefined, readSources = () => NO_TOOLS, earlier }: SessionOptions = {},
  ) {
    this.readSources = readSources;
    this.estimatesFor = earlier?.estimatesFor ?? estimator(counterFor);
    const services = { estimatesFor: this.estimatesFor, findSummary };
    this.agents = new Map(
      transcript.agents.map((agent) => [
        agent.name,
        new RecordedAgent(agent, transcript, services),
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
      const settings = settingsFor(policy, name);
      const { sources = [] } = settings.tools;
      const sourced = sources.length > 0 ? this.readSources(file.file, sources) : NO_TOOLS;
      const run = this.runAgent(
        name,
        whatIfs.length > 0 ? "what-if" : "agent",
        recorded,
        settings,
        sourced,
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

  /** Whether the run managed this agent's history itself, so that what happened differs from `full`. */
  wasManaged({ replay }: AgentRun): boolean {
    return this.agents.get(replay.agent.name)?.wasManaged ?? false;
  }

  /** What really happened to the same agent. */
  asRecorded({ replay }: AgentRun): AgentRun | undefined {
    const recorded = this.agents.get(replay.agent.name);
    if (!recorded) return undefined;
    const settings = { ...presetSettings("recorded"), models: replay.settings.models };
    return this.runAgent(`${replay.agent.name} as recorded`, "recorded", recorded, settings);
  }

  /** Counts every message ahead of any replay, and yields the share done after each. */
  *counting(): Generator<number, void> {
    const { messages } = this.transcript;
    for (const message of messages) {
      this.agentOf(message)?.ownEstimates.message(message);
      yield message.index / messages.length;
    }
  }

  /** How good the full transcript's own counts are. */
  get accuracy(): Accuracy {
    return [...this.agents.values()].every(({ ownSizing }) => ownSizing.isCalibrated)
      ? "calibrated"
      : "estimated";
  }

  /** How the full transcript counts a message: as for the agent that wrote it or was sent it. */
  sizesOf(message: Message): Sizes | undefined {
    return this.agentOf(message)?.ownSizing.sizes;
  }

  view({ replay, cacheSetting: { models, defaultTtl } }: AgentRun, step: number): View {
    const { agent, outcomes } = replay;
    const [cycle, outcome] = [agent.cycles[step], outcomes[step]];
    if (!cycle || !outcome) throw new RangeError(`${agent.name} has no call number ${step + 1}.`);
    const { request = this.transcript.request } = sentAt(agent, step)?.setup ?? {};
    const kind = models[step]?.cache.kind ?? "none";
    return {
      ...viewAt(replay, step, outcome, { kind, defaultTtl, retrieved: cycle.sent?.retrieved }),
      model: outcome.call.settings.model ?? cycle.model,
      tools: outcome.call.tools,
      request,
    };
  }

  /** The same agent under other settings, without disturbing what is remembered of its run. */
  simulate(run: AgentRun, settings: Settings): Simulation {
    return this.agents.get(run.replay.agent.name)?.simulate(settings, run.sourced) ?? run;
  }

  /** Compares a run with the same run under no rules for tools. */
  toolReport(run: AgentRun): ToolReport {
    return toolReport(
      this.simulate(run, { ...run.settings, tools: {} }).replay,
      run.replay,
      run.sizing.estimates,
    );
  }

  /** Makes the next `run` replay everything, as it must once a model has written summaries. */
  forgetRuns(): void {
    this.latest.clear();
  }

  private agentOf({ author, audience }: Message): RecordedAgent | undefined {
    const { agents, transcript } = this;
    return (
      agents.get(author ?? audience?.[0] ?? "") ?? agents.get(transcript.agents[0]?.name ?? "")
    );
  }

  private runAgent(
    name: string,
    kind: AgentRun["kind"],
    recorded: RecordedAgent,
    settings: Settings,
    sourced = NO_TOOLS,
  ): AgentRun {
    const key = JSON.stringify([kind, recorded.agent.name, settings]);
    const latest = this.latest.get(name);
    if (latest?.key === key && latest.run.sourced === sourced) return latest.run;
    const run = {
      name,
      kind,
      settings,
      model: settings.model ?? recorded.model,
      window: recorded.window(settings),
      ...recorded.simulate(settings, sourced),
      full: recorded.full(settings, sourced),
      recordedCosts: recorded.recordedCosts(settings),
    };
    this.latest.set(name, { key, run });
    return run;
  }
}
