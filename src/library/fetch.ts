/** A `fetch` that records each call to a model, and applies a policy to it. */
import { existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { InputError, messageOf } from "../base/error";
import type { JsonObject } from "../base/json";
import { newRecordingIn, recordingsFolder } from "../node/recordings-folder";
import type { Policy } from "../policy/schema";
import { RequestWithheldError, type ContextFetch, type FetchOptions, type Tally } from "./api";
import { applyOnce } from "./apply";
import { Journal } from "./journal";
import { RunningTally } from "./running-tally";
import { endpointOf, Outgoing, type ApiPath } from "./outgoing";
import { RequestPolicy } from "./policy";
import { watched } from "./replies";
import { summariserOf } from "./summariser";
import { LiveConversation, type Prepared } from "./live-conversation";
import { LiveConversations, type Match } from "./live-conversations";
import { wholeRequest, type WholeRequest } from "./whole-request";

/** With these statuses a provider says that it will not take this body. The others say nothing of the body. */
const REFUSALS = [400, 404, 413, 422];

/** The most notices that are remembered as told. */
const MOST_NOTICES = 1000;

const warn = (notice: string) => console.warn(`context-inspector: ${notice}`);

export function contextFetch(options: FetchOptions = {}): ContextFetch {
  const relay = new Relay(options);
  return Object.assign(relay.fetch, { tally: () => relay.tally() });
}

/** One request in its conversation. */
interface ForwardedCall extends Prepared {
  readonly request: WholeRequest;
  readonly live: LiveConversation;
}

class Relay {
  /** It is taken at the start, so that the caller can replace the global `fetch` with ours. */
  private readonly upstream: typeof fetch;
  private readonly policy: RequestPolicy;
  private readonly folder: string | undefined;
  private readonly running = new RunningTally();
  private readonly conversations = new LiveConversations((live) => this.close(live));
  private readonly told = new Set<string>();

  constructor(private readonly options: FetchOptions) {
    const { fetch: upstream = fetch, policy = "full", record = recordingsFolder() } = options;
    this.upstream = async (...call) => upstream(...call);
    this.policy = new RequestPolicy(policy, options.values);
    this.folder = record === false ? undefined : resolve(record);
  }

  readonly fetch: typeof fetch = async (input, init) => {
    const endpoint = endpointOf(input, init);
    if (!endpoint || (endpoint.isAside && !this.policy.failsClosed))
      return this.upstream(input, init);
    const outgoing = await Outgoing.of(input, init);
    if (endpoint.isAside) return this.sendAside(outgoing, endpoint);

    let call: ForwardedCall;
    try {
      call = await this.prepare(this.read(outgoing, endpoint));
    } catch (error) {
      this.fail(error);
      return this.upstream(...outgoing.original);
    }
    const isEdited = call.body !== call.request.original || this.swapsModel(call);
    const sent = isEdited ? outgoing.with(call.body, this.policy.model) : outgoing.original;
    const response = await this.send(sent, call);
    if (!isEdited || !REFUSALS.includes(response.status)) return response;
    if (!this.policy.failsClosed) return this.sendOriginal(outgoing, call, response);
    this.tell(
      `The provider refused an edited request with status ${response.status}. The policy removes secrets or fields, so the original was not sent.`,
    );
    return response;
  };

  tally(): Tally {
    return { ...this.running.totalsWith(this.conversations.all), folder: this.folder };
  }

  private read(outgoing: Outgoing, { format }: ApiPath): WholeRequest {
    const earlier = this.conversations.all.flatMap(({ list }) => list ?? []);
    const { body, list } = outgoing.readBody(format, earlier);
    const { model, windowTokens, credentials } = outgoing;
    const circumstances = { format, model, windowTokens, credentials, list };
    return wholeRequest(body, circumstances, this.policy.redactor);
  }

  /** Where the model is named in the address, another can be chosen with no change to the body. */
  private swapsModel({ report, request }: ForwardedCall): boolean {
    return report !== undefined && (this.policy.model ?? request.model) !== request.model;
  }

  /** Finds the request's conversation, or starts one. */
  private prepare(request: WholeRequest): Promise<ForwardedCall> {
    const policy = this.policy.for(request);
    const match = this.conversations.find(request);
    return match ? this.goOn(match, request) : this.start(request, policy);
  }

  private async start(request: WholeRequest, policy: Policy | undefined): Promise<ForwardedCall> {
    const file = this.folder && newRecordingIn(this.folder);
    try {
      const live = new LiveConversation(
        new Journal(file, this.policy.redactor),
        request.format,
        policy,
      );
      const call = await this.goOn({ live }, request);
      if (file) this.running.addRecording(file);
      return call;
    } catch (error) {
      // On a full disk, each call would otherwise leave a file with nothing in it.
      if (file && existsSync(file)) rmSync(file);
      throw error;
    }
  }

  private async goOn({ live, kept }: Match, request: WholeRequest): Promise<ForwardedCall> {
    try {
      const summariser = summariserOf(this.options, this.policy.redactor);
      const prepared = await live.prepare(request, kept, summariser);
      this.conversations.add(live);
      for (const notice of prepared.report?.notices ?? []) this.tell(notice);
      return { ...prepared, request, live };
    } catch (error) {
      this.conversations.drop(live);
      throw error;
    }
  }

  private async send(sent: Parameters<typeof fetch>, call: ForwardedCall): Promise<Response> {
    const response = await this.upstream(...sent).catch((error: unknown) => {
      this.end(call);
      throw error;
    });
    return this.watch(response, call);
  }

  private watch(response: Response, call: ForwardedCall): Response {
    if (response.ok) return watched(response, (answer, isWhole) => this.end(call, answer, isWhole));
    this.end(call);
    return response;
  }

  /** Nothing that goes wrong here may keep a reply from the client. */
  private end(
    { live, cycle, request }: ForwardedCall,
    response?: JsonObject,
    isWhole?: boolean,
  ): void {
    try {
      live.answer(cycle, request, response, isWhole);
      this.conversations.update(live);
    } catch (error) {
      this.conversations.drop(live);
      this.tell(`A reply was not recorded: ${this.describe(error)}`);
    }
    if (isWhole || cycle.usage) this.running.addCall(cycle, this.policy.source);
  }

  /** If the provider takes the original, the fault was ours, and its conversation is edited no more. */
  private async sendOriginal(
    outgoing: Outgoing,
    call: ForwardedCall,
    refusal: Response,
  ): Promise<Response> {
    await refusal.body?.cancel().catch(() => undefined);
    const response = await this.upstream(...outgoing.original);
    const outcome = response.ok
      ? "The rest of that conversation is sent untouched."
      : `That got status ${response.status}.`;
    this.tell(
      `The provider refused an edited request with status ${refusal.status}, so the original was sent. ${outcome}`,
    );
    if (!response.ok) return response;
    try {
      this.conversations.drop(call.live);
      return this.watch(response, await this.start(call.request, undefined));
    } catch (error) {
      this.fail(error);
      return response;
    }
  }

  private async sendAside(outgoing: Outgoing, endpoint: ApiPath): Promise<Response> {
    let sent = outgoing.original;
    try {
      const { body } = await applyOnce(this.read(outgoing, endpoint), this.policy);
      sent = outgoing.with(body, this.policy.model);
    } catch (error) {
      this.fail(error);
    }
    return this.upstream(...sent);
  }

  private close(live: LiveConversation): void {
    try {
      this.running.close(live);
    } catch (error) {
      this.tell(`The saving leaves out a conversation: ${this.describe(error)}`);
    }
  }

  /** Tells of a fault in applying the policy, and throws unless the original may be sent. */
  private fail(error: unknown): void {
    const cause = this.describe(error);
    if (!this.policy.failsClosed)
      return this.tell(`A request was sent untouched, and was not recorded: ${cause}`);
    const message = `A request was not sent, because the policy removes secrets or fields and could not be applied: ${cause}`;
    this.tell(message);
    throw new RequestWithheldError(message);
  }

  /** A fault may recur at every call, so each notice is given once. */
  private tell(notice: string): void {
    if (this.told.has(notice)) return;
    if (this.told.size === MOST_NOTICES) this.told.clear();
    this.told.add(notice);
    (this.options.onNotice ?? warn)(notice);
  }

  private describe(error: unknown): string {
    const { folder } = this;
    // Each conversation has a file of its own, but the same fault is worth only one notice.
    const isInFolder = folder && error instanceof InputError && error.place.file.startsWith(folder);
    const text = isInFolder ? `${folder}: ${error.reason.replace(/ '.*'$/, "")}` : messageOf(error);
    return this.policy.redactor.text(text);
  }
}
