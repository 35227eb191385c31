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
import { formatCount, listOf, plural } from "../base/wording";
import { catalogueOf } from "../models/catalogue";
import { modelWindow } from "../replay/window";
import { readSources } from "../node/read-tools";
import { policyError, reserveFault, type PolicyFile } from "../policy/parse";
import { budgetOf, settingsFor } from "../policy/resolve";
import type { ToolsPolicy } from "../policy/tools-schema";
import type { LineOf } from "../readers/recording/schema";
import type { Services } from "../replay/replayer";
import { withCredentials } from "../tools/credentials";
import { withoutSecrets } from "../tools/rules";
import type { SourceTool } from "../tools/source";
import type { Setup } from "../transcript/transcript";
import { forGoogleSdk } from "../writers/gemini";
import { WRITERS } from "../writers/writers";
import { checkFits, LiveCalls } from "./calls";
import { plainJson, type Journal } from "./journal";
import { summariserOf } from "./summariser";
import { noteSecrets, prepareCall, secretsInOpenCalls } from "./tool-calls";

/** What the agents of one run share. */
export interface LiveRun {
  readonly journal: Journal;
  readonly services: Services;
  policy: PolicyFile;
}

export class LiveAgent<Request> implements Agent<Request> {
  lastCall: CallReport | undefined;
  private calls: LiveCalls | undefined;
  /** What the setup in the journal was made from. */
  private setUpFrom: { options: AgentOptions; policy: PolicyFile; setup: Setup } | undefined;
  /** A request may wait for a summary, and the next must not start before it ends. */
  private queue: Promise<unknown> = Promise.resolve();
  /** Secrets that an earlier process put into a call whose result is still to come. */
  private awaitedSecrets: string[];

  constructor(
    readonly name: string,
    protected options: AgentOptions,
    protected readonly run: LiveRun,
  ) {
    // What an agent once kept to itself must not become public because a run was resumed.
    this.options = { ...options, private: options.private ?? run.journal.reader.isPrivate(name) };
    const own = run.journal.builder.messages.filter(({ author }) => author === name);
    this.awaitedSecrets = secretsInOpenCalls(own, this.callableTools(), this.rules);
  }

  append(messages: object | readonly object[], { usage, toolOutput }: AppendOptions = {}): void {
    const line: LineOf<"messages"> = {
      type: "messages",
      agent: this.name,
      time: new Date().toISOString(),
      format: this.options.format,
      messages: (asArray(messages) ?? [messages]) as JsonObject[],
      usage: (usage ?? undefined) as JsonObject | undefined,
      private: this.options.private || undefined,
      asGiven: true,
      toolOutput: toolOutput === true ? "observation" : toolOutput || undefined,
    };
    this.takeSecrets(this.options.values);
    if (this.awaitedSecrets.length > 0)
      throw new InputError(
        { file: "append" },
        `the run was resumed during a call with the secret ${listOf(this.awaitedSecrets)}, which its result may repeat. Give it again, in "values" or to prepareCall.`,
      );
    this.run.journal.write(plainJson(line), "append");
  }

  prepareCall(call: ToolCall, values?: Record<string, unknown>): PreparedCall {
    const { options, run, rules } = this;
    const all = { ...options.values, ...values };
    this.takeSecrets(all);
    const name = run.journal.redactor.text(call.name);
    return prepareCall({ ...call, name }, this.callableTools(), rules, { ...options, values: all });
  }

  private takeSecrets(values: AgentOptions["values"]): void {
    noteSecrets(this.rules, values, this.run.journal.redactor);
    this.awaitedSecrets = this.awaitedSecrets.filter((name) => values?.[name] === undefined);
  }

  private callableTools(): SourceTool[] {
    const { tools } = this.setUp();
    const sourced = this.sourceTools();
    return tools.map((tool) =>
      tool.dialect ? tool : (sourced.find(({ name }) => name === tool.name) ?? tool),
    );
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
    this.checkReserve(setup, calls.tokensOf(retrieved));

    const last = journal.reader.lastCallOf(this.name);
    const isRepeat =
      last?.messagesBefore === journal.builder.messages.length &&
      last.sent?.setup === setup &&
      last.sent.retrieved === retrieved;
    const summariser = summariserOf(this.options, journal.redactor);
    if (!isRepeat) await calls.call(setup, { summariser, retrieved });
    const report = (this.lastCall = calls.report());
    checkFits(report, `${this.name}, cycle ${report.cycle}`);

    const request = WRITERS[setup.request.dialect]({ ...setup, ...calls.view() });
    const { fields, tools } = this.options;
    // A copy, so that a client which alters its request cannot alter the transcript.
    const copy = copyJson(withCredentials(request, { ...fields, tools })) as JsonObject;
    return setup.request.dialect === "gemini" ? forGoogleSdk(copy) : copy;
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
      private: options.private || undefined,
    } as LineOf<"agent">;
    const setup = run.journal.setUp(line);
    this.setUpFrom = { options, policy: run.policy, setup };
    return setup;
  }
}
