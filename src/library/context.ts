import type { Agent, AgentOptions, Context, ContextOptions } from "./api";
import { InputError } from "../base/error";
import { counterFor } from "../node/tokenizer";
import { DEFAULT_POLICY } from "../policy/presets";
import { estimator } from "../replay/estimates";
import { MAIN_AGENT } from "../transcript/transcript";
import { LiveAgent } from "./agent";
import { Journal } from "./journal";
import { livePolicy } from "./policy";

export class LiveContext<Request> extends LiveAgent<Request> implements Context<Request> {
  private readonly agents = new Map<string, Agent<unknown>>([[this.name, this]]);

  constructor({ policy = DEFAULT_POLICY, record, name = MAIN_AGENT, ...options }: ContextOptions) {
    const services = { estimatesFor: estimator(counterFor) };
    // The policy is read first, so that a bad one leaves no recording behind.
    super(name, options, { policy: livePolicy(policy), journal: resumable(record), services });
  }

  get messageCount(): number {
    return this.run.journal.builder.messages.length;
  }

  agent<OtherRequest = Request>(
    name: string,
    options?: Partial<AgentOptions>,
  ): Agent<OtherRequest> {
    const known = this.agents.get(name);
    if (known && options)
      throw new InputError(
        { file: "options" },
        `${name} exists already. Use its "update" to change it.`,
      );
    const { format, model, values } = this.options;
    const own = options ?? this.recordedOptions(name);
    const agent = known ?? new LiveAgent(name, { format, model, values, ...own }, this.run);
    this.agents.set(name, agent);
    return agent as Agent<OtherRequest>;
  }

  /** An agent that is given no options is set up as the recording says it was. */
  private recordedOptions(name: string): Partial<AgentOptions> | undefined {
    const { line } = this.run.journal.reader.setups.get(name) ?? {};
    if (!line) return undefined;
    const { format, model, tools, fields } = line;
    return { format, model, tools, fields } as Partial<AgentOptions>;
  }

  setPolicy(policy: string | object): void {
    this.run.policy = livePolicy(policy);
  }
}

function resumable(file: string | undefined): Journal {
  const journal = new Journal(file);
  if (file && journal.reader.requests.asked)
    throw new InputError({ file }, "this recording is of whole requests, so it cannot be resumed");
  return journal;
}
