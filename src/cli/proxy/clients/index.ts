import { parse } from "node:path";
import type { Routes } from "../routes";
import { claudeCode } from "./claude-code";
import { codex } from "./codex";
import { geminiCli } from "./gemini-cli";
import type { Client, Launch } from "./launch";
import { sdks } from "./sdks";

/** Each client is listed by the name of its program, or of its package. */
const CLIENTS = new Map<string, Client>([
  ["claude", claudeCode],
  ["claude-code", claudeCode],
  ["codex", codex],
  ["gemini", geminiCli],
  ["gemini-cli", geminiCli],
]);

const RUNNERS = ["npx", "pnpx", "bunx"];

const nameOf = (program = "") => parse(program.replace(/@[\w.^~-]+$/, "")).name.toLowerCase();

/** The whole command as it is to be run, and the variables to add. */
export function launchOf(command: readonly string[], routes: Routes): Launch {
  const at = RUNNERS.includes(nameOf(command[0]))
    ? command.findIndex((arg, index) => index > 0 && !arg.startsWith("-"))
    : 0;
  const client = CLIENTS.get(nameOf(command[at])) ?? sdks;
  const { args, variables } = client(command.slice(at + 1), routes);
  return {
    args: [...command.slice(0, at + 1), ...args],
    variables: { ...variables, ...directToLoopback() },
  };
}

/** A company's HTTP proxy cannot reach this machine's loopback address. */
function directToLoopback(): Record<string, string> {
  const { env } = process;
  if (!Object.keys(env).some((name) => /^(?:https?|all)_proxy$/i.test(name))) return {};
  const own = env.no_proxy || env.NO_PROXY;
  const hosts = own === "*" ? own : [own, "127.0.0.1"].filter(Boolean).join(",");
  return { NO_PROXY: hosts, no_proxy: hosts };
}
