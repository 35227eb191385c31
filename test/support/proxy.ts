import { spawn } from "node:child_process";
import { once } from "node:events";
import { CLI } from "./cli";

/** Runs the built command with no environment but what is given. `ended` has all that it printed. */
export function runProxy(args, { cwd, env } = {}) {
  const child = spawn(process.execPath, [CLI, "proxy", ...args], {
    cwd,
    env: { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, ...env },
  });
  const printed = { stdout: "", stderr: "" };
  for (const name of Object.keys(printed))
    child[name].on("data", (text) => (printed[name] += text));
  const ended = once(child, "close").then(([status]) => ({ status, ...printed }));
  return { child, printed, ended };
}

/** A proxy with no command, once it listens. */
export async function startProxy(args, options = {}) {
  const { child, printed, ended } = runProxy(args, options);
  await Promise.race([once(child.stdout, "data"), ended]);
  const [url] = /http:\/\/[\d.:]+\d/.exec(printed.stdout) ?? [];
  if (!url) throw new Error(printed.stderr);
  return { url, pid: child.pid, stop: () => (child.kill(), ended) };
}
