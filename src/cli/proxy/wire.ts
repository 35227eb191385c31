/** What both sides of the proxy need of HTTP. */
import type { IncomingMessage } from "node:http";

/** These describe one connection, and not the message. */
const OWN_HEADERS = [
  ...["connection", "keep-alive", "transfer-encoding", "te", "trailer", "upgrade"],
  ...["host", "expect", "http2-settings", "proxy-authorization", "proxy-connection"],
];

/** The headers that go on to the other side. */
export function headersOf({
  headersDistinct,
  headers: { connection = "" },
}: IncomingMessage): Headers {
  const own = [...OWN_HEADERS, ...connection.toLowerCase().split(/\s*,\s*/)];
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(headersDistinct))
    if (!own.includes(name)) for (const value of values) headers.append(name, value);
  return headers;
}

export const isLoopback = (hostname: string) =>
  /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/i.test(hostname);
