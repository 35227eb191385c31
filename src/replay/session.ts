import { didYouMean } from "../base/nearest";
import type { Encoding } from "../models/schema";
import type { Fault } from "../policy/issues";
import { policyError, reserveFault, type PolicyFile } from "../policy/parse";
import { lineageOf, settingsFor } from "../policy/resolve";
import type { CountTokens } from "../tokens/counter";
import type { Accuracy, Sizes } from "../tokens/sizes";
import type { Agent, Message, ToolDefinition, Transcript } from "../transcript/transcript";
import { estimator } from "./estimates";
import type { Replay } from "./replay";
import { Replayer, type Services } from "./replayer";
import { NO_TOOLS } from "./tooling";
import { hasOnlyTotals, shareTotals } from "./totals";

export interface SessionOptions extends Pick<Services, "findSummary"> {
  /** The same transcript before it grew. Its counts and steps are taken over. */
  earlier?: Session;
  /** The tools in a policy's `tools.sources`. */
  readSources?: (policyFile: string, sources: readonly string[]) => readonly ToolDefinition[];
}

/** One open transcript. It remembers counts and agents, so only what a policy changes is redone. */
export class Session {
  private readonly replayers: ReadonlyMap<string, Replayer>;
  private readonly readSources: Required<SessionOptions>["readSources"];
  private readonly services: Services;

  constructor(
    readonly transcript: Transcript,
    counterFor: (encoding: Encoding) => CountTokens,
    { findSummary, readSources = () => NO_TOOLS, earlier }: SessionOptions = {},
  ) {
    this.readSources = readSources;
    this.services = {
      estimatesFor: earlier?.services.estimatesFor ?? estimator(counterFor),
      findSummary,
    };
    const replayerOf = (agent: Agent, earlier?: Replayer) =>
      new Replayer(agent, transcript, this.services, earlier);
    const agents = hasOnlyTotals(transcript)
      ? shareTotals(
          transcript.totals,
          transcript.agents.map((agent) => replayerOf(agent).recorded().steps),
        )
      : transcript.agents;
    this.replayers = new Map(
      agents.map((agent) => [agent.name, replayerOf(agent, earlier?.replayers.get(agent.name))]),
    );
  }

  /**
   * Replays the transcript's agents in the order of their first calls, then the what-ifs. `strays` are
   * the sections of the policy for agents that this transcript does not have.
   */
  replay(file: PolicyFile): { agents: Replay[]; strays: Fault[] } {
    const { policy } = file;
    const agents: Replay[] = [];
    const strays: Fault[] = [];
    for (const name of new Set([...this.replayers.keys(), ...Object.keys(policy.agents ?? {})])) {
      const [agent, ...whatIfs] = lineageOf(policy, name);
      const kind = whatIfs.length > 0 ? "what-if" : "agent";
      if (kind === "what-if" && this.replayers.has(name)) {
        const reason = `the transcript has an agent of this name, so the what-if needs another`;
        throw policyError(file, { path: ["agents", name], reason });
      }
      const replayer = this.replayers.get(agent);
      if (!replayer) {
        const hint = didYouMean(agent, [...this.replayers.keys()]);
        const path = kind === "what-if" ? ["agents", name, "replays"] : ["agents", name];
        strays.push({
          path,
          reason: `the transcript has no agent ${JSON.stringify(agent)}. ${hint}`,
        });
        continue;
      }
      const settings = settingsFor(policy, name);
      const { sources = [] } = settings.tools;
      const sourced = sources.length > 0 ? this.readSources(file.file, sources) : NO_TOOLS;
      const replay = replayer.replay({ name, kind }, settings, sourced);
      const fault = settings.reserve > 0 && reserveFault(policy, name, smallestWindow(replay));
      if (fault) throw policyError(file, fault);
      agents.push(replay);
    }
    return { agents, strays };
  }

  /** Counts every message ahead of any replay, and yields the share done after each. */
  *counting(): Generator<number, void> {
    const { messages } = this.transcript;
    for (const message of messages) {
      this.replayerOf(message)?.ownEstimates().message(message);
      yield message.index / messages.length;
    }
  }

  /** How good the full transcript's own counts are. */
  get accuracy(): Accuracy {
    return [...this.replayers.values()].every(({ ownSizing }) => ownSizing().isCalibrated)
      ? "calibrated"
      : "estimated";
  }

  /** How the full transcript counts a message: as for the agent that wrote it or was sent it. */
  sizesOf(message: Message): Sizes | undefined {
    return this.replayerOf(message)?.ownSizing().sizes;
  }

  /** Makes every replay start again, as it must once a model has written summaries. */
  forgetReplays(): void {
    for (const replayer of this.replayers.values()) replayer.forget();
  }

  private replayerOf({ author, audience }: Message): Replayer | undefined {
    const { replayers, transcript } = this;
    return (
      replayers.get(author ?? audience?.[0] ?? "") ??
      replayers.get(transcript.agents[0]?.name ?? "")
    );
  }
}

const smallestWindow = ({ outcomes }: Replay) =>
  outcomes.reduce((least, { call }) => Math.min(least, call.windowTokens), Infinity);
