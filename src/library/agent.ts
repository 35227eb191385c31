import { describeShortfall } from "../analysis/findings/shortfall";
import {
  ContextOverflowError,
  type Agent,
  type AgentOptions,
  type AppendOptions,
  type CallReport,
  type PreparedCall,
  type RequestOptions,
  type ToolCall,
} from "./api";
import { InputError } from "../base/error";
import { asArray, copyJson, type JsonObject } from "../base/json";
import { formatCount, plural } from "../base/wording";
import type { Steps } from "../engine/steps";
import { catalogueOf } from "../models/catalogue";
import { describeAssumed } from "../replay/assumed";
import { modelWindow } from "../replay/window";
import { readSources } from "../node/read-tools";
import { policyError, reserveFault, type PolicyFile } from "../policy/parse";
import { budgetOf, settingsFor } from "../policy/resolve";
import type { ToolsPolicy } from "../policy/tools-schema";
import type { Line } from "../readers/recording/schema";
import type { Services } from "../replay/replayer";
import { withoutSecrets } from "../tools/rules";
import type { SourceTool } from "../tools/source";
import type { Setup } from "../transcript/transcript";
import { retrievedMessage, viewAt } from "../writers/view";
import { WRITERS } from "../writers/writers";
import { LiveCalls } from "./calls";
import type { Journal } from "./journal";
import { summariserOf } from "./summariser";
import { noteSecrets, prepareCall } from "./tool-calls";

/** What the agents of one run share. */
export interface LiveRun {
  readonly journal: Journal;
  readonly services: Services;
  policy: PolicyFile;
}

const now = () => new Date().toISOString();

export class LiveAgent<Request> implements Agent<Request> {
  lastCall: CallReport | undefined;
  private calls: LiveCalls | undefined;
  /** What the setup in the journal was made from. */
  private setUpFrom: { options: AgentOptions; policy: PolicyFile; setup: Setup } | undefined;
  /** A request may wait for a summary, and the next must not start before it ends. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly name: string,
    protected options: AgentOptions,
    protected readonly run: LiveRun,
  ) {
    this.setUp();
  }

  append(messages: object | readonly object[], { usage, toolOutput }: AppendOptions = {}): void {
    const line: Line<"messages"> = {
      type: "messages",
      agent: this.name,
      time: now(),
      format: this.options.format,
      messages: (asArray(messages) ?? [messages]) as JsonObject[],
      usage: (usage ?? undefined) as JsonObject | undefined,
      private: this.options.private || undefined,
      toolOutput: toolOutput === true ? "observation" : toolOutput || undefined,
    };
    noteSecrets(this.rules, this.options.values, this.run.journal.redactor);
    this.run.journal.write(line, "append");
  }

  prepareCall(call: ToolCall, values?: Record<string, unknown>): PreparedCall {
    const { options, run, rules } = this;
    const all = { ...options.values, ...values };
    noteSecrets(rules, all, run.journal.redactor);
    const sourced = this.sourceTools();
    const tools = this.setUp().tools.map((tool) =>
      tool.dialect ? tool : (sourced.find(({ name }) => name === tool.name) ?? tool),
    );
    return prepareCall({ ...call, name: run.journal.redactor.text(call.name) }, tools, rules, {
      ...options,
      values: all,
    });
  }

  private get rules(): ToolsPolicy {
    return settingsFor(this.run.policy.policy, this.name).tools;
  }

  private sourceTools(): readonly SourceTool[] {
    return readSources(this.run.policy.file, this.rules.sources ?? []);
  }

  update(changes: Pick<AgentOptions, "model" | "tools" | "fields">): void {
    this.options = { ...this.options, ...changes };
  }

  request({ retrieved }: RequestOptions = {}): Promise<Request> {
    const request = this.queue.then(() =>
      this.nextRequest(retrieved?.trim() ? retrieved : undefined),
    );
    this.queue = request.catch(() => undefined);
    return request as Promise<Request>;
  }

  private async nextRequest(retrieved: string | undefined): Promise<unknown> {
    const { journal, services } = this.run;
    const setup = this.setUp();
    retrieved &&= journal.redactor.text(retrieved);
    const calls = (this.calls ??= new LiveCalls(this.name, journal, setup, services));
    const retrievedTokens =
      retrieved === undefined ? undefined : calls.steps.sizes.message(retrievedMessage(retrieved));
    this.checkReserve(setup, retrievedTokens);

    const last = journal.reader.lastCallOf(this.name);
    const isRepeat =
      last?.messagesBefore === journal.builder.messages.length &&
      last.sent?.setup === setup &&
      last.sent.retrieved === retrieved;
    if (!isRepeat) {
      const { sizes, ...step } = await calls.step(setup, summariserOf(this.options));
      journal.write(
        {
          type: "call",
          agent: this.name,
          time: now(),
          ...step,
          sizes: { ...sizes, retrieved: retrievedTokens },
          retrieved,
        },
        "request",
      );
    }
    return this.writeRequest(setup, calls.steps, retrieved, retrievedTokens);
  }

  private writeRequest(
    setup: Setup,
    steps: Steps,
    retrieved: string | undefined,
    retrievedTokens = 0,
  ): unknown {
    const step = steps.outcomes.length - 1;
    const outcome = steps.outcomes[step];
    if (!outcome) throw new Error("No step was made.");
    const { call, budgetTokens, trimmed, removed, summary } = outcome;
    const { windowTokens, model } = call;
    const tokens = outcome.tokens + retrievedTokens;
    const shortfall = describeShortfall(steps, step);
    const notices = [
      shortfall,
      summary?.failure &&
        `The summariser failed (${summary.failure}), so an extractive summary was used.`,
      !call.settings.window && describeAssumed(model, modelWindow(model), false),
    ].filter((notice) => typeof notice === "string");
    const cycle = this.run.journal.reader.lastCallOf(this.name)?.number ?? 0;
    this.lastCall = { cycle, tokens, budgetTokens, windowTokens, trimmed, removed, notices };
    if (tokens > windowTokens) {
      throw new ContextOverflowError(`${this.name}, cycle ${cycle}. ${shortfall}`, {
        reason: "history",
        tokens,
        limitTokens: windowTokens,
      });
    }

    const view = viewAt(steps, step, outcome, {
      defaultTtl: "5m",
      retrieved,
    });
    const request = WRITERS[setup.request.dialect]({ ...setup, ...view });
    // A copy, so that a client which alters its request cannot alter the transcript.
    return copyJson(request);
  }

  private checkReserve(setup: Setup, tokens = 0): void {
    const settings = settingsFor(setup.policy, this.name);
    const windowTokens = settings.window ?? modelWindow(catalogueOf(settings)(setup.model)).tokens;
    const fault = reserveFault(setup.policy, this.name, windowTokens);
    if (fault) throw policyError(this.run.policy, fault);
    const limitTokens = windowTokens - budgetOf(windowTokens, settings);
    if (tokens <= limitTokens) return;
    const message = `The retrieved text takes ${plural(tokens, "token")}, but the policy's reserve for ${this.name} is ${formatCount(limitTokens)}.`;
    throw new ContextOverflowError(message, { reason: "retrieved", tokens, limitTokens });
  }

  /** The agent's setup, which is written to the journal only when it differs from the one there. */
  private setUp(): Setup {
    const { name: agent, options, run } = this;
    if (this.setUpFrom?.options === options && this.setUpFrom.policy === run.policy)
      return this.setUpFrom.setup;
    const { policy } = run.policy;
    const model = settingsFor(policy, agent).model ?? options.model;
    if (!model)
      throw new InputError(
        { file: "options" },
        `${agent} has no model. Pass "model", or set it in the policy.`,
      );
    noteSecrets(this.rules, options.values, run.journal.redactor);
    const { format, tools, fields } = options;
    const sourceTools = this.rules.sources && this.sourceTools().map(({ raw }) => raw);
    const line = {
      type: "agent",
      keepsInstructions: true,
      agent,
      format,
      model,
      tools,
      sourceTools,
      fields,
      policy: withoutSecrets(policy),
    } as Line<"agent">;
    const setup = run.journal.setUp(line);
    this.setUpFrom = { options, policy: run.policy, setup };
    return setup;
  }
}
