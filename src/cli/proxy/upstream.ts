/**
 * A `fetch` for reaching the provider. Node's own gives up after five minutes of silence, adds headers
 * that the client did not send, and ignores HTTPS_PROXY.
 */
import { request as http, type IncomingMessage } from "node:http";
import { request as https } from "node:https";
import { pipeline, type Readable, type Transform } from "node:stream";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";
import { remember } from "../../base/remember";
import { headersOf } from "./wire";

/** As in browsers, an empty body is no fault. */
const unzip = () => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });

const DECODERS = new Map<string, () => Transform>([
  ["gzip", unzip],
  ["deflate", unzip],
  ["br", () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);

const agentFor = remember((proxy: string) => new HttpsProxyAgent(proxy, { keepAlive: true }));

const WITHOUT_BODY = [204, 205, 304];

export const fetchUpstream = ((address: string | URL, init: RequestInit = {}) =>
  new Promise<IncomingMessage>((resolve, reject) => {
    const url = new URL(address);
    const headers = new Headers(init.headers);
    const body = (init.body ?? undefined) as string | Uint8Array | undefined;
    if (body !== undefined) headers.set("content-length", String(Buffer.byteLength(body)));
    // The reply is read for its usage, so it has to come in a form that can be.
    const accepted = headers.get("accept-encoding")?.split(/\s*,\s*/);
    const readable = accepted?.filter((choice) => DECODERS.has(choice.replace(/\s*;.*/, "")));
    if (readable) headers.set("accept-encoding", readable.join(", ") || "identity");

    const isSecure = url.protocol === "https:";
    const proxy = isSecure ? getProxyForUrl(url.href) : "";
    const options = {
      method: init.method,
      headers: Object.fromEntries(headers),
      signal: init.signal ?? undefined,
      agent: proxy ? agentFor(proxy) : undefined,
    };
    (isSecure ? https : http)(url, options, resolve).on("error", reject).end(body);
  }).then(responseOf)) as typeof fetch;

function responseOf(message: IncomingMessage): Response {
  const { statusCode: status = 0, statusMessage: statusText } = message;
  const headers = headersOf(message);
  if (WITHOUT_BODY.includes(status)) {
    message.resume();
    return new Response(null, { status, statusText, headers });
  }
  const decoder = DECODERS.get(headers.get("content-encoding")?.toLowerCase() ?? "")?.();
  if (decoder) for (const name of ["content-encoding", "content-length"]) headers.delete(name);
  // A fault in either stream reaches whoever reads the last.
  const body = decoder ? pipeline(message, decoder, () => undefined) : message;
  return new Response(onDemand(body), { status, statusText, headers });
}

/** Not `Readable.toWeb`, which reads far ahead of a slow client, and can throw out of turn once it is cancelled. */
function onDemand(stream: Readable): ReadableStream<Uint8Array> {
  const chunks = stream[Symbol.asyncIterator]() as AsyncIterator<Uint8Array, undefined>;
  return new ReadableStream({
    async pull(controller) {
      const { value } = await chunks.next();
      if (value) controller.enqueue(value);
      else controller.close();
    },
    cancel: () => void stream.destroy(),
  });
}
