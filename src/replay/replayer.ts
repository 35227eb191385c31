import { once, rememberByValue, rememberWeakly } from "../base/remember";
import { billOf } from "../cache/bill";
import type { Sizing } from "../calibration/calibrate";
import type { SummaryRequest } from "../engine/steps";
import { catalogueOf } from "../models/catalogue";
import { PRESETS, presetSettings, type Settings } from "../policy/presets";
import type { Sizes } from "../tokens/sizes";
import type { Agent, Message, Summary, ToolDefinition } from "../transcript/transcript";
import { RecordedCalls } from "./calls";
import { Driver, type Script } from "./driver";
import { Drivers } from "./drivers";
import type { EstimatesFor } from "./estimates";
import { evidenceOf, type ModelChoice, type Evidence, type Log } from "./evidence";
import { OnDemand, type Replay } from "./replay";
import { sourceOf, type Source } from "./source";
import { NO_TOOLS } from "./tooling";
import { defaultWindow } from "./window";

export interface Services {
  readonly estimatesFor: EstimatesFor;
  /** A summary that a model has already written for this very request. */
  readonly findSummary?: (request: SummaryRequest, sizes: Sizes) => Summary | undefined;
}

/** Whom a replay is for. */
type ColumnId = Pick<Replay, "name" | "kind">;

/** The settings that only a managed view has. Every other bears on the view under `full` too. */
const UNMANAGED = {
  ...PRESETS.full,
  window: undefined,
  maxResultTokens: undefined,
  protect: [],
  tools: {},
  expect: {},
};

const isAsRecorded = (settings: Settings) =>
  JSON.stringify({ ...settings, models: undefined, expect: {} }) ===
  JSON.stringify(presetSettings("recorded"));

/** Replays one agent of a transcript. It keeps all that stays the same from one policy to the next. */
export class Replayer {
  private readonly source: Source;
  private readonly messages: readonly Message[];
  private readonly calls: RecordedCalls;
  private readonly drivers: Drivers;
  /** The latest replay for each column. */
  private readonly latest = new Map<
    string,
    { key: string; sourced: unknown; replay: () => Replay }
  >();

  /** `earlier` is for the same agent before its transcript grew. Its steps are taken over. */
  constructor(
    private readonly agent: Agent,
    private readonly log: Log,
    private readonly services: Services,
    earlier?: Replayer,
  ) {
    this.messages = log.messages.filter(({ audience }) => audience?.includes(agent.name) ?? true);
    this.source = sourceOf(agent, this.messages, log.messages);
    this.calls = new RecordedCalls(agent, this.source, this.messages, log.request);
    this.drivers = new Drivers(earlier?.drivers);
  }

  /** Sizes as the recorded model counts. */
  readonly ownSizing = once(() => this.evidenceFor({}).sizing);
  /** The recorded model's sizes, before any usage corrects them. */
  readonly ownEstimates = once(() =>
    this.services.estimatesFor(catalogueOf({})(this.source.model), this.source.dialect),
  );

  /** `sourced` are the tools in the policy's source files. */
  replay(column: ColumnId, asked: Settings, sourced = NO_TOOLS): Replay {
    const key = JSON.stringify([column.kind, asked]);
    let latest = this.latest.get(column.name);
    if (latest?.key !== key || latest.sourced !== sourced) {
      // The last one is let go before the next is made.
      const replay = once(() => this.create(column, asked, sourced, `column ${column.name}`));
      this.latest.set(column.name, (latest = { key, sourced, replay }));
    }
    return latest.replay();
  }

  /** A driver of its own that has made the run as recorded, such as a live agent goes on with. */
  recorded(): Driver {
    const driver = new Driver(this.script(presetSettings("recorded"), this.ownSizing()));
    driver.finish();
    return driver;
  }

  /** Makes every replay start again, as it must once a model has written summaries. */
  forget(): void {
    this.latest.clear();
    this.drivers.clear();
  }

  private asRecorded(models: Settings["models"]): Replay {
    const column = { name: `${this.agent.name} as recorded`, kind: "recorded" } as const;
    return this.replay(column, { ...presetSettings("recorded"), models });
  }

  private create(
    column: ColumnId,
    asked: Settings,
    sourced: readonly ToolDefinition[],
    use?: string,
  ): Replay {
    const { agent, source } = this;
    const { model = source.model, models, window } = asked;
    const evidence = this.evidenceFor({ model: asked.model, models });
    const { sizing } = evidence;
    const steps = this.drivers.finish(use, asked, (settings) =>
      this.script(settings, sizing, sourced),
    );
    const cacheSetting = evidence.cacheSetting(asked, steps.settings);
    const find = catalogueOf(asked);
    const onDemand = new OnDemand({
      bill: once(() => billOf(steps, cacheSetting)),
      recordedCosts: once(() => this.evidenceFor({ models }).recordedCosts()),
      full: once(() => this.fullUnder(sourced)({ ...asked, ...UNMANAGED })),
      recorded: once(() => (isAsRecorded(asked) ? replay : this.asRecorded(models))),
    });
    const replay: Replay = Object.assign(onDemand, steps, column, {
      asked,
      model,
      window: window
        ? ({ tokens: window, source: "policy" } as const)
        : defaultWindow(agent, find(model), find(source.model)),
      request: this.log.request,
      wasManaged: source.wasManaged,
      sizing,
      cacheSetting,
      under: (settings: Settings) => this.create(column, settings, sourced),
    });
    return replay;
  }

  private script(asked: Settings, sizing: Sizing, sourced = NO_TOOLS): Script {
    const { agent, messages, services } = this;
    const { sizes } = sizing;
    const { callAt, settings } = this.calls.under(asked, sizing, sourced);
    const findSummary: Script["findSummary"] = (request, step) =>
      (callAt(step).isSent && agent.cycles[step]?.sent?.summary) ||
      services.findSummary?.(request, sizes);
    return { agent, messages, sizes, settings, callAt, findSummary };
  }

  private readonly fullUnder = rememberWeakly((sourced: readonly ToolDefinition[]) =>
    rememberByValue((settings: Settings) => {
      const use = sourced === NO_TOOLS ? `full ${JSON.stringify(settings)}` : undefined;
      return this.create({ name: this.agent.name, kind: "what-if" }, settings, sourced, use);
    }),
  );

  private readonly evidenceFor: (choice: ModelChoice) => Evidence = rememberByValue(
    (choice: ModelChoice) =>
      evidenceOf(choice, {
        agent: this.agent,
        source: this.source,
        log: this.log,
        times: this.calls.times,
        estimatesFor: this.services.estimatesFor,
        stepsWith: (sizing, use) =>
          this.drivers.finish(
            `${use} ${JSON.stringify(choice)}`,
            { ...presetSettings("recorded"), ...choice },
            (settings) => this.script(settings, sizing),
          ),
        ownEvidence: () => this.evidenceFor({ models: choice.models }),
      }),
  );
}
