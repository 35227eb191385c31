import { CommanderError } from "commander";
import { InputError } from "../base/error";
import { program } from "./program";
import { addReportCommand } from "./report";
import { BAD_INPUT, warn } from "./terminal";

async function start(): Promise<void> {
  addReportCommand(program);
  // A report from the cache is over sooner than the other commands can load.
  if (process.argv[2] !== "report") await import("./main");
  await program.parseAsync();
}

// A reader such as `head` may stop early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

start().catch((error: unknown) => {
  if (error instanceof InputError) warn(error.message);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : BAD_INPUT;
});
