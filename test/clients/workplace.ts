/** A new home and a small project, in which a client runs with nothing of our environment. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { scratch } from "../support/scratch";

export const RULE = "Answer in short sentences. Project rule R-7731.";

const note = (number) =>
  Array.from({ length: 60 }, (_, line) => `order A-${number}${line} is waiting\n`).join("");

const PROJECT = {
  "CLAUDE.md": RULE,
  "AGENTS.md": RULE,
  "GEMINI.md": RULE,
  "archive/CLAUDE.md": "Never change the archive.",
  "archive/old.txt": note(0),
  ...Object.fromEntries([1, 2, 3, 4].map((number) => [`notes-${number}.txt`, note(number)])),
};

const firstMatch = (folder, pattern) =>
  join(
    folder,
    execFileSync("sh", ["-c", `ls ${pattern}`], { cwd: folder, encoding: "utf8" }).split("\n")[0],
  );

export function workplace(name) {
  const { CLIENT_PACKAGES, CLIENT_OUTPUT } = process.env;
  if (!CLIENT_PACKAGES || Object.keys(networkInterfaces()).some((device) => device !== "lo"))
    throw new Error("Clients run only with no network. Use `npm run test:clients`.");

  const cwd = dirname(scratch(PROJECT));
  const output = scratch({ "output.txt": "" });
  const home = dirname(output);
  execFileSync("git", ["init", "--quiet"], { cwd });
  if (CLIENT_OUTPUT)
    onTestFinished(() => cpSync(home, join(CLIENT_OUTPUT, name), { recursive: true }));

  let allErrors = "";
  return {
    errors: () => allErrors,
    program: (pattern) => firstMatch(join(CLIENT_PACKAGES, "node_modules"), pattern),
    find: (pattern) => firstMatch(home, pattern),

    write(file, content) {
      const path = join(home, file);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
      return path;
    },

    /** Returns what it printed. That goes to a file, since some clients exit before a pipe has drained. */
    async start([program, ...args], variables) {
      const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
      const child = spawn(program, args, {
        cwd,
        env: { HOME: home, PATH, TERM: "dumb", ...variables },
        stdio: ["ignore", openSync(output, "w"), "pipe"],
        timeout: 120_000,
      });
      const [errors, [status]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
      const printed = readFileSync(output, "utf8");
      allErrors += errors.join("");
      if (status !== 0)
        throw new Error(`${name} ended with ${status}: ${printed}${errors.join("")}`);
      return printed;
    },
  };
}
