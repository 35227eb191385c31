/** The loopback server, which hands each request to a `fetch` and relays the reply as it comes. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream/promises";
import { InputError, messageOf } from "../../base/error";
import { RequestWithheldError } from "../../library/api";
import { MOST_TEXT_BYTES } from "../../node/files";
import type { Routes } from "./routes";
import { headersOf, isLoopback } from "./wire";

const HOST = "127.0.0.1";
/** Longer than clients keep an idle connection, so that none is closed just as it is used again. */
const IDLE_MS = 15 * 60_000;

/** An answer of the proxy's own, with nothing sent on. */
class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export async function listen(port: number): Promise<{ server: Server; origin: string }> {
  const server = createServer({ keepAliveTimeout: IDLE_MS, noDelay: true });
  await once(server.listen(port, HOST), "listening").catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === "EADDRINUSE" ? `${port} is in use` : error.message;
    throw new InputError({ file: "--port" }, cause);
  });
  return { server, origin: `http://${HOST}:${(server.address() as AddressInfo).port}` };
}

export function relayTo(relay: typeof fetch, routes: Routes, onNotice: (text: string) => void) {
  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const left = new AbortController();
    response.on("close", () => response.writableFinished || left.abort());
    let url: URL | undefined;
    try {
      url = destinationOf(request, routes);
      const { method } = request;
      const [headers, body] = [headersOf(request), await bodyOf(request)];
      const reply = await relay(url.href, { method, headers, body, signal: left.signal });
      response.writeHead(reply.status, reply.statusText, [...reply.headers].flat()).flushHeaders();
      await pipeline(reply.body ?? [], response);
    } catch (error) {
      // A reply that broke off must not look whole to the client.
      if (response.headersSent || left.signal.aborted) return void response.destroy();
      const refusal = refusalFor(error, url);
      if (refusal.status === 502) onNotice(refusal.message);
      refuse(response, refusal);
    }
  }
  return (request: IncomingMessage, response: ServerResponse) => void answer(request, response);
}

function destinationOf({ url = "", headers }: IncomingMessage, routes: Routes): URL {
  // A browser adds these headers, and after DNS rebinding the Host header still has the page's own name.
  const isFromPage = "origin" in headers || "sec-fetch-site" in headers;
  if (isFromPage || !isLoopback(headers.host?.replace(/:\d+$/, "") ?? ""))
    throw new Refusal(403, "Only programs on this machine may use the proxy, and no web page.");
  if (!url.startsWith("/")) throw new Refusal(400, "Use the proxy as a base address, with a path.");
  // At this status Codex goes over to HTTP at once. At any other, it first tries again and again.
  if (headers.upgrade?.toLowerCase() === "websocket")
    throw new Refusal(426, "WebSockets are not relayed. Use HTTP.");
  const destination = routes.resolve(url, headers);
  if (!destination)
    throw new Refusal(404, "This path has no upstream. Use a printed address, or --upstream.");
  return destination;
}

async function bodyOf(request: IncomingMessage): Promise<Buffer | undefined> {
  const { "content-length": length, "transfer-encoding": chunked } = request.headers;
  if (length === undefined && !chunked) return undefined;
  checkSize(Number(length));
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    checkSize((size += chunk.length));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, size);
}

function checkSize(bytes: number): void {
  if (bytes > MOST_TEXT_BYTES) throw new Refusal(413, "A request may be at most 512 MB.");
}

function refusalFor(error: unknown, url: URL | undefined): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof RequestWithheldError) return new Refusal(400, error.message);
  // Only the origin is named, since the rest of an address may hold a key.
  const cause = (error as NodeJS.ErrnoException).code ?? messageOf(error);
  return new Refusal(502, `${url?.origin ?? "The upstream"} could not be reached: ${cause}`);
}

/** Sends an error in a shape from which the clients of all three providers show the message. */
function refuse(response: ServerResponse, { status, message }: Refusal): void {
  const type = status < 500 ? "invalid_request_error" : "api_error";
  const error = { type, code: status, message: `context-inspector proxy: ${message}` };
  response
    .writeHead(status, { "content-type": "application/json", connection: "close" })
    .end(JSON.stringify({ type: "error", error }));
}
