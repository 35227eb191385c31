/** Runs code-server, which is VS Code's own workbench and extension host, on the loopback address. */
import { execFileSync, spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { VSIX } from "./programs";

export interface Server {
  /** Such as 127.0.0.1:41234. */
  authority: string;
  stop: () => void;
}

export interface ServerOptions {
  prefix: string;
  /** A folder for its files, and the arguments that select its profile. */
  folder: string;
  profile: string[];
  /** Without one, every local user is offered a terminal, which only a short test can accept. */
  password: string | undefined;
}

function invocation({ prefix, folder, profile, password }: ServerOptions) {
  const config = join(folder, "code-server.yaml");
  writeFileSync(config, `bind-addr: 127.0.0.1:0\nauth: ${password ? "password" : "none"}\n`);
  const bin = join(prefix, "bin");
  // It needs its own Node first on PATH. Under an older one the extension host never starts.
  const env = {
    ...process.env,
    PATH: `${bin}${delimiter}${process.env.PATH}`,
    EXTENSIONS_GALLERY: "{}",
    PASSWORD: password,
    HASHED_PASSWORD: undefined,
    PORT: undefined,
    CODE_SERVER_HOST: undefined,
    VSCODE_IPC_HOOK_CLI: undefined,
  };
  return { program: join(bin, "code-server"), args: [`--config=${config}`, ...profile], env };
}

export function installInCodeServer(options: ServerOptions): void {
  const { program, args, env } = invocation(options);
  execFileSync(program, [...args, "--install-extension", VSIX, "--force"], { env });
}

export async function startCodeServer(options: ServerOptions): Promise<Server> {
  const { program, args, env } = invocation(options);
  const flags = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
  // It forks, so it gets a process group of its own, which can be ended whole.
  const child = spawn(program, [...args, ...flags], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  const stop = () => {
    process.off("exit", stop);
    if (child.pid && child.exitCode === null) process.kill(-child.pid, "SIGKILL");
  };
  process.on("exit", stop);

  const output: string[] = [];
  for await (const line of createInterface(child.stdout)) {
    const authority = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(line)?.[1];
    output.push(line);
    if (!authority) continue;
    setImmediate(() => child.stdout.resume());
    return { authority, stop };
  }
  throw new Error(`code-server did not start:\n${output.join("\n")}`);
}

/** The address that opens a folder. The payload's paths are on the server. */
export function workbenchUrl(
  { authority }: Server,
  folder: string,
  payload: Record<string, string> = {},
): string {
  const entries = Object.entries(payload).map(([key, path]) => [
    key,
    `vscode-remote://${authority}${path}`,
  ]);
  return `http://${authority}/?folder=${encodeURIComponent(folder)}&payload=${encodeURIComponent(JSON.stringify(entries))}`;
}
