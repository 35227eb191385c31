/** Reads a provider's response on its way to the client, which gets each chunk as it arrives. */
import { asObject, isObject, tryParseJson, type JsonObject } from "../base/json";
import { eventsIn, responseOf } from "../readers/gateway/streams";

/** `response` is undefined if it is in no form that we know. One that is not whole was cut short. */
export type OnEnd = (response: JsonObject | undefined, isWhole: boolean) => void;

const LAST_EVENT = /^(?:message_stop|response\.(?:completed|incomplete|failed))$/;

/** Passes the response on, and calls `onEnd` once, before the client can have read its end. */
export function watched(response: Response, onEnd: OnEnd): Response {
  const source: ReadableStreamDefaultReader<Uint8Array> | undefined = response.body?.getReader();
  if (!source) return (onEnd(undefined, false), response);
  let reader: ResponseReader | undefined = new ResponseReader();
  function end(isWhole: boolean): void {
    const read = reader;
    reader = undefined;
    if (read) onEnd(read.response(), isWhole);
  }

  // An aborted call ends whether or not the client is reading it.
  source.closed.catch(() => end(false));

  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await source.read();
      // A client may make its next call on seeing the last event, without waiting for the stream to close.
      if (done || reader?.add(value)) end(true);
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel(reason) {
      end(false);
      return source.cancel(reason);
    },
  });
  const { status, statusText, headers, url, redirected, type } = response;
  return Object.defineProperties(new Response(body, { status, statusText, headers }), {
    url: { value: url },
    redirected: { value: redirected },
    type: { value: type },
  });
}

/** Events are read as they come, so that the end of a long stream is not held up. */
class ResponseReader {
  private readonly decoder = new TextDecoder();
  private readonly events: JsonObject[] = [];
  private unread = "";
  /** Servers do not all state the type of their content. */
  private isDocument: boolean | undefined;

  /** Says whether the last event has come. */
  add(chunk: Uint8Array): boolean {
    const text = this.decoder.decode(chunk, { stream: true });
    if (/\S/.test(text)) this.isDocument ??= /^\s*[[{]/.test(text);
    const end = this.isDocument ? 0 : text.lastIndexOf("\n") + 1;
    if (end === 0) return ((this.unread += text), false);
    const lines = this.unread + text.slice(0, end);
    this.unread = text.slice(end);
    for (const event of eventsIn(lines)) this.events.push(event);
    return /^data: ?\[DONE\]/m.test(lines) || LAST_EVENT.test(String(this.events.at(-1)?.type));
  }

  response(): JsonObject | undefined {
    const rest = this.isDocument ? tryParseJson(this.unread) : this.unread;
    if (isObject(rest)) return unwrapped(rest);
    return responseOf([...this.events, ...eventsIn(rest)].map(unwrapped));
  }
}

/** Gemini's answers to a client with a Google login are wrapped. OpenAI's events have a type. */
const unwrapped = (value: JsonObject) => (!value.type && asObject(value.response)) || value;
