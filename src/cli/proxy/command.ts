/** `contextFetch` behind a loopback server. See docs/proxy.md. */
import { once } from "node:events";
import { isatty } from "node:tty";
import { contextFetch } from "../../library/fetch";
import { recordingsFolder } from "../../node/recordings-folder";
import { printLines, warn } from "../terminal";
import { runCommand } from "./child";
import { launchOf } from "./clients";
import { ENVIRONMENT } from "./clients/launch";
import { sdkVariables } from "./clients/sdks";
import { parseAddress, Routes } from "./routes";
import { listen, relayTo } from "./server";
import { describeTally } from "./tally";
import { fetchUpstream } from "./upstream";

export interface ProxyOptions {
  upstream?: string;
  port?: number;
  policy?: string;
  record?: string;
}

export async function proxyCommand(command: string[], options: ProxyOptions): Promise<void> {
  const { policy, record = recordingsFolder(), port = 0 } = options;
  const upstream =
    options.upstream === undefined ? undefined : parseAddress(options.upstream, "--upstream");
  // An agent that draws on the terminal would be written over, so there notices wait until it ends.
  const holdsNotices = command.length > 0 && isatty(2);
  const notices = new Set<string>();
  function onNotice(text: string): void {
    if (holdsNotices) notices.add(text);
    else warn(`note: ${text}`);
  }
  const relay = contextFetch({ policy, record, fetch: fetchUpstream, onNotice });

  const { server, origin } = await listen(port);
  try {
    const routes = new Routes(origin, upstream);
    server.on("request", relayTo(relay, routes, onNotice));
    if (command.length > 0) {
      const { args, variables } = launchOf(command, routes);
      process.exitCode = await runCommand(args, variables);
    } else await serveUntilStopped(routes, record);
  } finally {
    server.close().closeAllConnections();
  }
  for (const text of notices) warn(`note: ${text}`);
  describeTally(relay.tally()).forEach(warn);
}

async function serveUntilStopped(routes: Routes, folder: string): Promise<void> {
  const variables = Object.entries(sdkVariables(routes, [ENVIRONMENT]));
  const stopped = Promise.race(["SIGINT", "SIGTERM"].map((signal) => once(process, signal)));
  printLines([
    `Listening on ${routes.origin} and recording to ${folder}. Point a client at it with:`,
    ...variables.map(([name, value]) => `  ${name}=${value}`),
  ]);
  await stopped;
}
