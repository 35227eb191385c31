import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { version } from "../../package.json";
import { InputError } from "../base/error";
import { PRESET_NAMES } from "../policy/schema";
import { WRITERS } from "../writers/writers";
import { replayCommand } from "./replay";
import { warn } from "./terminal";
import { viewCommand } from "./view";

const BAD_INPUT = 2;

const program = new Command("context-inspector")
  .description("Replays an agent transcript under a context policy.")
  .version(version)
  .exitOverride();

function command(name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument("<transcript>", "a transcript file; its format is recognised by content")
    .option(
      "--policy <file or preset>",
      `a policy file, or one of ${PRESET_NAMES.join(", ")}`,
      "bursty",
    )
    .option("--agent <name>", "only this agent");
}

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a whole number from 1.");
  return Number(text);
}

command("replay", "summarise what each agent is sent, cycle by cycle")
  .option("--json", "print every cycle as JSON")
  .action(replayCommand);

command("view", "print what an agent is sent at one cycle, as a request body")
  .option("--cycle <n>", "the cycle, from 1 (default: the last)", positiveInteger)
  .addOption(
    new Option("--as <format>", "the request format (default: the transcript's own)").choices(
      Object.keys(WRITERS),
    ),
  )
  .action(viewCommand);

// A reader such as `head` may stop early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

try {
  program.parse();
} catch (error) {
  if (error instanceof InputError) warn(error.message);
  else if (!(error instanceof CommanderError)) throw error;
  process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : BAD_INPUT;
}
