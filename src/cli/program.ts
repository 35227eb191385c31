import { Command } from "commander";
import { version } from "../../package.json";

/** The command line, before any command is added to it. */
export const program = new Command("context-inspector")
  .description("Replays an agent transcript under a context policy.")
  .version(version)
  .exitOverride();
