import { rememberWeakly } from "../base/remember";
import type { Call } from "../engine/plan";
import { catalogueWith, type Model } from "../models/catalogue";
import { presetSettings, type Settings } from "../policy/presets";
import type { Preamble } from "../tokens/sizes";
import type { Agent, ToolDefinition, Transcript } from "../transcript/transcript";
import { sentAt, sentSettings, stepsAsSent } from "./as-sent";
import { defaultWindow, isSwapped, reasoningKept, stretchesOf, usualModel } from "./calls";
import { overheadUnder, type Sizing } from "./sizing";
import { definitionsUnder, shaping } from "./tooling";

/** The settings that decide which models are called. */
export type Choice = Pick<Settings, "model" | "models">;

export const catalogueOf = rememberWeakly(({ models }: Choice) => catalogueWith(models));

/** What the engine is told of each of a recorded agent's calls, under any policy. */
export class RecordedCalls {
  readonly model: string | undefined;
  /** Empty for a log that is not ours. */
  readonly sentSettings: readonly Settings[];
  private readonly stretches: readonly number[];
  private readonly preamble: Preamble;
  private readonly shapeUnder: ReturnType<typeof shaping>;

  constructor(
    private readonly agent: Agent,
    { messages, request }: Pick<Transcript, "messages" | "request">,
    hasSystem: boolean,
  ) {
    this.sentSettings = sentSettings(agent);
    const isOurs = this.sentSettings.length > 0;
    // A live agent counts as the model that it started with.
    this.model = isOurs ? agent.cycles[0]?.model : usualModel(agent);
    this.stretches = stretchesOf(agent);
    // A log may state the definitions only after the first call that had them.
    const tools = agent.cycles.find(({ tools }) => tools)?.tools ?? agent.tools;
    this.preamble = { tools, fields: request?.fields ?? {}, hasSystem };
    // Our own recordings hold no secrets to look for.
    this.shapeUnder = shaping(isOurs ? [] : messages);
  }

  /** The model called at each step. */
  models(choiceAt: (step: number) => Choice): Model[] {
    const modelAt = this.byStretch((step) => this.modelAt(step, choiceAt(step)));
    return this.agent.cycles.map((_, step) => modelAt(step));
  }

  /** Also the settings of the last call, and how many calls, from the first, were really sent so. */
  under(asked: Settings, sizing: Sizing, sourced: readonly ToolDefinition[]) {
    const { agent } = this;
    const { sizes } = sizing;
    const { hiddenTokens } = overheadUnder(asked, sizing);
    const sizeOf = (tools: readonly ToolDefinition[]) =>
      sizing.estimates.request(this.preambleWith(tools));
    // Definitions that the log leaves out are already part of its hidden overhead.
    const revealed =
      this.sentSettings.length > 0
        ? 0
        : sizeOf(definitionsUnder(presetSettings("full"), agent.tools, sourced)) -
          sizeOf(agent.tools);
    // For our own recordings, the run as it happened is the run under its own policies.
    const own = asked.strategy === "recorded" ? this.sentSettings : [];
    const asSent = own.length || stepsAsSent(asked, this.sentSettings);

    const describeCall = this.byStretch((step): Call => {
      const settings = own[step] ?? asked;
      const find = catalogueOf(settings);
      const model = this.modelAt(step, settings);
      const recorded = find(agent.cycles[step]?.model ?? this.model);
      const sent = isSwapped(model, recorded) ? undefined : sentAt(agent, step)?.sizes;
      const cycle = agent.cycles[step];
      const offered = sentAt(agent, step)?.setup.tools ?? cycle?.tools ?? this.preamble.tools;
      const sentSettings = this.sentSettings[step];
      const tools = definitionsUnder(settings, offered, sourced);
      const toolsAsRecorded =
        sent && sentSettings ? definitionsUnder(sentSettings, offered) : this.preamble.tools;
      return {
        settings,
        tools,
        shape: this.shapeUnder(settings),
        windowTokens:
          settings.window ?? sent?.window ?? defaultWindow(agent, model, recorded).tokens,
        requestTokens:
          (sent?.request ?? sizes.request(this.preamble)) + sizeOf(tools) - sizeOf(toolsAsRecorded),
        hiddenTokens: 0,
        reasoning: reasoningKept(model, find(agent.cycles[step - 1]?.model)),
        isSent: step < asSent,
      };
    });
    const hiddenAt = (step: number) => {
      const hidden = hiddenTokens[step] ?? 0;
      return hidden > 0 ? Math.max(hidden - revealed, 0) : hidden;
    };

    const callAt = (step: number) => {
      const call = describeCall(step);
      return hiddenAt(step) ? { ...call, hiddenTokens: hiddenAt(step) } : call;
    };
    return { callAt, settings: own.at(-1) ?? asked, asSent };
  }

  private readonly preambleWith = rememberWeakly((tools: readonly ToolDefinition[]) => ({
    ...this.preamble,
    tools,
  }));

  private modelAt(step: number, choice: Choice): Model {
    return catalogueOf(choice)(choice.model ?? this.agent.cycles[step]?.model ?? this.model);
  }

  /** `compute`, run once for each stretch of calls that are set up alike. */
  private byStretch<Value>(compute: (step: number) => Value): (step: number) => Value {
    let last: { stretch?: number; value: Value } | undefined;
    return (step) => {
      const stretch = this.stretches[step];
      if (!last || last.stretch !== stretch) last = { stretch, value: compute(step) };
      return last.value;
    };
  }
}
