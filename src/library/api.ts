/** The library's types. They refer to nothing inside the engine, so that they can stay as they are. */

/** OpenAI Chat, OpenAI Responses, Anthropic Messages, Gemini `generateContent`, or the AI SDK. */
export type Format = "openai" | "responses" | "anthropic" | "gemini" | "ai-sdk";

export interface SummaryTask {
  /** Instructions, the summary so far and the messages to add to it, ready to send to a model. */
  prompt: string;
  /** A longer answer is not used. */
  maxTokens: number;
  /** Aborted when the time is up. */
  signal: AbortSignal;
}

export interface AgentOptions {
  /** The format of the messages appended and of the requests returned. */
  format: Format;
  /** Required, unless the policy names one. */
  model?: string;
  /** Tool definitions in the provider's own form. */
  tools?: readonly object[] | Record<string, object>;
  /** Other fields for every request, such as `max_tokens` or `tool_choice`. */
  fields?: object;
  /** No other agent sees what this one appends. */
  private?: boolean;
  /** The values of parameters that the policy binds with `{ "caller": true }`, by the name bound. */
  values?: Record<string, unknown>;
  /** Takes the place of the server that an OpenAPI source names. */
  baseUrl?: string;
  /** Writes summaries. Without it, and whenever it fails, they are extractive. */
  summarise?: (task: SummaryTask) => Promise<string | null | undefined>;
  summariser?: {
    /** The model by which summaries are priced. Default: the agent's model. */
    model?: string;
    /** The most that one prompt may take; more is summarised in parts. Default: 60,000. */
    inputTokens?: number;
    /** Default: two minutes. */
    timeoutMs?: number;
  };
}

export interface ContextOptions extends AgentOptions {
  /** The path of a policy file, the name of a preset, or a policy. Default: the preset "cache-aware". */
  policy?: string | object;
  /** The path of a recording to append to. One that exists is resumed. */
  record?: string;
  /** The first agent's name. Default: "main". */
  name?: string;
}

export interface ApplyOptions extends Pick<AgentOptions, "format" | "values"> {
  /** As for a context, and `full` gives the request back. Default: the preset "cache-aware". */
  policy?: string | object;
  /** For a request whose body names none, as Gemini's does. */
  model?: string;
  /** Told of anything that was assumed, such as the window of a model that is not known. */
  onNotice?: (notice: string) => void;
}

export interface FetchOptions extends Pick<AgentOptions, "values" | "summarise" | "summariser"> {
  /** As for a context. Without one, requests pass untouched and are only recorded. */
  policy?: string | object;
  /** The folder that gets a recording of each conversation, or false for none. Default: one of this user's. */
  record?: string | false;
  /** What reaches the provider. Default: the global one. */
  fetch?: typeof fetch;
  /** Told of anything that went wrong or was assumed, once. Default: `console.warn`. */
  onNotice?: (notice: string) => void;
}

/** The calls that a provider has answered so far. */
export interface Tally {
  calls: number;
  /** Dollars for the usage that was reported, at list prices. */
  cost: number;
  /** The calls that have no usage or no known price, and so are not in the cost. */
  unpricedCalls: number;
  /** An estimate in dollars, against the client's own requests. Null without a policy or a price. */
  saving: number | null;
  folder: string | undefined;
  /** The newest thousand, oldest first. */
  recordings: string[];
}

export type ContextFetch = typeof fetch & { tally(): Tally };

export interface AppendOptions {
  /** The provider's usage for the agent's last request. It corrects the sizes of later ones. */
  usage?: object | null;
  /** User text among these messages is a tool's output, and so can be trimmed: true, or the tool's name. */
  toolOutput?: boolean | string;
}

export interface RequestOptions {
  /** Sent last, with this request alone. It must fit in the policy's reserve. */
  retrieved?: string;
}

export interface ToolCall {
  name: string;
  /** The arguments as the model gave them: an object, or its JSON. */
  arguments: unknown;
}

/** Ready for `fetch(request.url, request)`. */
export interface HttpRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string;
}

/** A call with its bound values put back. It holds secrets, so it is for the tool alone. */
export interface PreparedCall {
  name: string;
  arguments: Record<string, unknown>;
  /** The request to make, for a tool from an OpenAPI source. */
  http?: HttpRequest;
  /** For a tool from an MCP source: what its client's `callTool` takes. */
  mcp?: { name: string; arguments: Record<string, unknown> };
}

/** What went into a request. Counts are estimates, corrected by any usage appended earlier. */
export interface CallReport {
  cycle: number;
  tokens: number;
  budgetTokens: number;
  windowTokens: number;
  /** Results in the request that are trimmed, and messages that have left it so far. */
  trimmed: number;
  removed: number;
  /** Such as a summariser that failed, or a window that had to be assumed. */
  notices: string[];
}

/** `Request` is the type that your provider's client takes. */
export interface Agent<Request> {
  readonly name: string;
  /** Adds the provider's own messages to the transcript. They are copied, and never changed. */
  append(messages: object | readonly object[], options?: AppendOptions): void;
  /** The body of the next request. Asking again before anything is appended gives the same. */
  request(options?: RequestOptions): Promise<Request>;
  /** Puts bound values into a call, over any that the model supplied. `values` adds to those of the options. */
  prepareCall(call: ToolCall, values?: Record<string, unknown>): PreparedCall;
  /** Changes the model, tools or fields from the next request on. */
  update(changes: Pick<AgentOptions, "model" | "tools" | "fields">): void;
  readonly lastCall: CallReport | undefined;
}

/** A run, which also stands for its first agent. */
export interface Context<Request> extends Agent<Request> {
  /** Another agent in the same transcript. It starts from the first one's format and model. */
  agent<OtherRequest = Request>(name: string, options?: Partial<AgentOptions>): Agent<OtherRequest>;
  /** Applies from each agent's next request. What has left a view never returns. */
  setPolicy(policy: string | object): void;
  /** Zero in a new run, and more in a resumed one. */
  readonly messageCount: number;
}

/** No request can be made that fits the window. The message names what is too large. */
export class ContextOverflowError extends Error {
  override name = "ContextOverflowError";
  /** What must stay in the view is too large, or the retrieved text is. */
  readonly reason: "history" | "retrieved";
  readonly tokens: number;
  readonly limitTokens: number;

  constructor(
    message: string,
    figures: Pick<ContextOverflowError, "reason" | "tokens" | "limitTokens">,
  ) {
    super(message);
    this.reason = figures.reason;
    this.tokens = figures.tokens;
    this.limitTokens = figures.limitTokens;
  }
}

/** Nothing was sent, because a policy that removes secrets or fields could not be applied. */
export class RequestWithheldError extends Error {
  override name = "RequestWithheldError";
}
