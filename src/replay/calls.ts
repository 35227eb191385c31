/** What the engine is told of each call. */
import { isEquivalent, isSameJson } from "../base/json";
import { rememberWeakly } from "../base/remember";
import { sameTerms, termsOf, type Ttl } from "../cache/terms";
import { overheadUnder, type Sizing } from "../calibration/calibrate";
import type { Call, Terms } from "../engine/steps";
import { catalogueOf, isSwapped, type Model } from "../models/catalogue";
import { defaultWindow } from "./window";
import { providerEditsIn } from "../policy/clear";
import { presetSettings, type Settings } from "../policy/presets";
import { isManaged, isRecorded } from "../policy/strategies";
import type { Preamble } from "../tokens/sizes";
import { withoutSecrets } from "../tools/rules";
import {
  firstToolsOf,
  type Agent,
  type Message,
  type ToolDefinition,
  type Transcript,
} from "../transcript/transcript";
import { sentAt, type Source } from "./source";
import { definitionsUnder, shapeUnder } from "./tooling";

type Definitions = readonly ToolDefinition[];

/** What is known of a call before any policy applies. */
export interface CallFacts extends Pick<
  Call,
  "time" | "hiddenTokens" | "reservedTokens" | "catchesUp" | "isSent"
> {
  /** The model as recorded, and that of the call before. */
  readonly model: string | undefined;
  readonly previousModel: string | undefined;
  /** The definitions that the agent has, and those in the policy's source files. */
  readonly offered: Definitions;
  readonly sourced?: Definitions;
  readonly exposed: readonly Message[];
  readonly retries?: number;
  /** The lifetime that the caller asks of its cache, which applies where the policy names none. */
  readonly ttl?: Ttl;
  /** The terms that a recording holds, if they are for this model and these prices. */
  readonly terms?: Terms;
  readonly windowOf: (model: Model) => number;
  readonly requestTokensOf: (tools: Definitions, model: Model) => number;
}

export function createCall(settings: Settings, facts: CallFacts): Call {
  const find = catalogueOf(settings);
  const model = find(settings.model ?? facts.model);
  const tools = definitionsUnder(settings, facts.offered, facts.sourced);
  return {
    settings,
    model,
    time: facts.time,
    retries: facts.retries ?? 0,
    terms: facts.terms ?? termsOf(model, settings, facts.ttl ?? "5m", facts.time),
    windowTokens: settings.window ?? facts.windowOf(model),
    reservedTokens: facts.reservedTokens,
    catchesUp: facts.catchesUp,
    requestTokens: facts.requestTokensOf(tools, model),
    hiddenTokens: facts.hiddenTokens,
    droppedTokens: 0,
    tools,
    shape: shapeUnder(settings, facts.exposed),
    // Reasoning goes back only to the model that produced it.
    reasoning: isSwapped(model, find(facts.previousModel))
      ? "none"
      : reasoningUnder(settings, model),
    isSent: facts.isSent,
  };
}

/** A request may say which reasoning to keep, and the provider's own edits invalidate none. */
function reasoningUnder({ providerEdits }: Settings, { reasoning }: Model): Call["reasoning"] {
  const keeps =
    providerEdits && (providerEdits.reasoningTurns !== undefined || reasoning === "bound");
  return keeps ? "all" : reasoning;
}

/** The calls of an agent in a transcript, under any policy. */
export class RecordedCalls {
  /** When each call started: as its last input arrived, or else as its reply did. */
  readonly times: readonly number[];
  /** For each call, the first of the unbroken stretch of calls that are set up just as it is. */
  private readonly stretches: readonly number[];
  private readonly retries: readonly number[];
  private readonly preamble: Preamble;

  constructor(
    private readonly agent: Agent,
    private readonly source: Source,
    messages: readonly Message[],
    request: Transcript["request"],
  ) {
    this.times = startTimes(agent, messages);
    this.retries = retriesOf(agent);
    this.stretches = stretchesOf(agent);
    this.preamble = {
      tools: firstToolsOf(agent),
      fields: request?.fields ?? {},
      hasSystem: messages.some(({ role }) => role === "system"),
    };
  }

  /** Also gives the settings of the last call. */
  under(asked: Settings, sizing: Sizing, sourced: Definitions) {
    const { agent, source, preamble, stretches, times, retries } = this;
    const { hiddenTokens } = overheadUnder(asked, sizing);
    const sizeOf = (tools: Definitions) => sizing.estimates.request(this.preambleWith(tools));
    const revealed = source.mayHideTools
      ? sizeOf(definitionsUnder(presetSettings("full"), agent.tools, sourced)) - sizeOf(agent.tools)
      : 0;
    // For a recording, the run as it happened is the run under its own policies.
    const own = isRecorded(asked) ? source.settings : [];
    const sentSteps = own.length || stepsAsSent(asked, source.settings);
    const usual = isRecorded(asked) ? this.withProviderEdits(asked) : asked;

    function describe(step: number): Call {
      const settings = own[step] ?? usual;
      const cycle = agent.cycles[step];
      const recorded = catalogueOf(settings)(cycle?.model ?? source.model);
      const sent = sentAt(agent, step);
      const sentTo = (model: Model) => (isSwapped(model, recorded) ? undefined : sent?.sizes);
      const offered = sent?.setup.tools ?? cycle?.tools ?? preamble.tools;
      const then = source.settings[step];
      return createCall(settings, {
        model: cycle?.model ?? source.model,
        previousModel: agent.cycles[step - 1]?.model,
        offered,
        sourced,
        exposed: source.exposed,
        time: times[step] ?? 0,
        retries: retries[step],
        ttl: sent ? sent.ttl : source.ttl,
        terms:
          sent?.terms && then && isPricedAlike(settings, then) ? sameTerms(sent.terms) : undefined,
        // In a smaller window than the run had, the same room might leave none for the view.
        reservedTokens: settings.window === then?.window ? sent?.sizes.reserved : 0,
        catchesUp: sent?.catchesUp,
        hiddenTokens: 0,
        isSent: step < sentSteps,
        windowOf: (model) => sentTo(model)?.window ?? defaultWindow(agent, model, recorded).tokens,
        requestTokensOf(tools, model) {
          // The size as recorded is the best that is known, so only the difference is estimated.
          const known = sentTo(model)?.request;
          const toolsThen =
            known === undefined
              ? preamble.tools
              : definitionsUnder(source.settings[step] ?? settings, offered);
          const tokensThen = known ?? sizing.sizes.request(preamble);
          const change = sizeOf(tools) - sizeOf(toolsThen);
          // Definitions that go save their share of that size, which may be less than their estimate.
          return (
            tokensThen +
            (change < 0 ? Math.round((change * tokensThen) / sizeOf(toolsThen)) : change)
          );
        },
      });
    }

    let last: { stretch: number | undefined; call: Call } | undefined;
    function callAt(step: number): Call {
      if (!last || last.stretch !== stretches[step])
        last = { stretch: stretches[step], call: describe(step) };
      const [time, hidden] = [times[step] ?? 0, hiddenTokens[step] ?? 0];
      if (time === 0 && hidden === 0) return last.call;
      return {
        ...last.call,
        time,
        hiddenTokens: hidden > 0 ? Math.max(hidden - revealed, 0) : hidden,
        // No prompt is smaller than nothing, so it was history that went.
        droppedTokens:
          hidden < 0 && isManaged(asked) ? Math.max(hiddenTokens[0] ?? 0, 0) - hidden : 0,
      };
    }
    return { callAt, settings: own.at(-1) ?? usual };
  }

  private readonly withProviderEdits = rememberWeakly((settings: Settings) => {
    const providerEdits = providerEditsIn(this.preamble.fields);
    return providerEdits ? { ...settings, providerEdits } : settings;
  });

  private readonly preambleWith = rememberWeakly((tools: Definitions) => ({
    ...this.preamble,
    tools,
  }));
}

const isPricedAlike = (a: Settings, b: Settings) =>
  a === b || isSameJson([a.model, a.models, a.cache], [b.model, b.models, b.cache]);

function startTimes({ cycles }: Agent, messages: readonly Message[]): number[] {
  let next = 0;
  let time = cycles.find(({ reply }) => reply?.time)?.reply?.time ?? 0;
  return cycles.map(({ messagesBefore, reply, sent }) => {
    if (sent?.time) return (time = sent.time);
    while ((messages[next]?.index ?? Infinity) < messagesBefore) next++;
    const last = messages[next - 1];
    return (time = (last?.role === "assistant" ? undefined : last?.time) ?? reply?.time ?? time);
  });
}

/** A recording says what its run counted, so that it replays to the same views. */
function retriesOf({ cycles }: Agent): number[] {
  let retries = 0;
  return cycles.map(({ sent }, step) => {
    if (sent) return (retries = sent.retries ?? 0);
    return (retries += Number(step > 0 && !cycles[step - 1]?.reply));
  });
}

function stretchesOf({ cycles }: Agent): number[] {
  let first = 0;
  return cycles.map(({ model, tools, sent }, step) => {
    // Which reasoning is sent depends on the model of the call before, too.
    const [before, earlier] = [cycles[step - 1], cycles[step - 2]];
    const isAlike =
      earlier &&
      before?.reply &&
      model === before.model &&
      model === earlier.model &&
      tools === before.tools;
    return isAlike && !(sent ?? before.sent) ? first : (first = step);
  });
}

/** How many steps, from the first, these settings give the views that were really sent. */
function stepsAsSent(settings: Settings, sent: readonly Settings[]): number {
  // Neither of these changes a view.
  const viewSettingsOf = (each: Settings) =>
    withoutSecrets({ ...each, cache: undefined, expect: undefined });
  // Only among `models` does order matter, since a later pattern overrides an earlier one.
  const isAlike = rememberWeakly(
    (each: Settings) =>
      isSameJson(each.models, settings.models) &&
      isEquivalent(viewSettingsOf(each), viewSettingsOf(settings)),
  );
  const first = sent.findIndex((each) => !isAlike(each));
  return first < 0 ? sent.length : first;
}
