// Runs one command, and stores the bytecode of all that it compiled for src/cli/launch.ts.
import { writeFileSync } from "node:fs";
import launched from "../dist/cli.js";

process.on("exit", () =>
  writeFileSync("dist/commands.bytecode", launched.script.createCachedData()),
);
