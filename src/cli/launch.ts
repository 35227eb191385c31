/**
 * Runs the commands from the bytecode that the build stored, since compiling them is much of a short
 * command's time. V8 passes over bytecode that another release of it made.
 */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Script } from "node:vm";

const filename = join(__dirname, "commands.js");

export const script = new Script(`(require, __dirname) => {${readFileSync(filename, "utf8")}\n}`, {
  filename,
  cachedData: readFileSync(join(__dirname, "commands.bytecode")),
});

const run = script.runInThisContext() as (require: NodeJS.Require, folder: string) => void;
run(createRequire(filename), __dirname);
