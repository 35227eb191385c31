/** Adds every command but `report` to the program, which `start.ts` runs. */
import { InvalidArgumentError, Option, type Command } from "commander";
import { download } from "../node/download";
import { readText } from "../node/files";
import { loadStoredPrices, PRICES_URL, storePrices } from "../node/prices";
import { TARGETS } from "../policy/export";
import { PRESET_NAMES } from "../policy/schema";
import { DEFAULT_TRIALS } from "../analysis/tuning/tune";
import { WRITERS } from "../writers/writers";
import { checkCommand } from "./check";
import { compareCommand } from "./compare";
import { exportCommand } from "./export";
import { findCommand } from "./find";
import { program } from "./program";
import type { ProxyOptions } from "./proxy/command";
import { replayCommand } from "./replay";
import { serveCommand } from "./serve";
import { printLines } from "./terminal";
import { toolsCommand } from "./tools";
import { tuneCommand } from "./tune";
import { viewCommand } from "./view";

const POLICY = `a policy file, or one of ${PRESET_NAMES.join(", ")}`;

const TRANSCRIPT = [
  "<transcript>",
  "a transcript file; its format is recognised by content",
] as const;
const PATHS = ["<paths...>", "transcript files, and folders of them"] as const;

function command(
  name: string,
  description: string,
  argument: readonly [string, string] = TRANSCRIPT,
  policyOption = "--policy",
): Command {
  return program
    .command(name)
    .description(description)
    .argument(...argument)
    .option(`${policyOption} <file or preset>`, `${POLICY} (default: recorded)`)
    .option("--agent <name>", "only this agent")
    .option("--run <n>", "which run, in a file of several, from 1", positiveInteger);
}

const formatOption = (description: string) =>
  new Option("--as <format>", description).choices(Object.keys(WRITERS));

function someText(text: string): string {
  if (!text) throw new InvalidArgumentError("Expected some text.");
  return text;
}

function positiveInteger(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Expected a whole number from 1.");
  return Number(text);
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535)
    throw new InvalidArgumentError("Expected a port from 0 to 65535.");
  return Number(text);
}

command("replay", "summarise what each agent is sent, cycle by cycle")
  .option("--json", "print every cycle as JSON")
  .action(replayCommand);

command("view", "print what an agent is sent at one cycle, as a request body")
  .option("--cycle <n>", "the cycle, from 1 (default: the last)", positiveInteger)
  .addOption(formatOption("the request format (default: the transcript's own)"))
  .action(viewCommand);

command(
  "tools",
  "list tool definitions after binding, and what each tool costs; also takes an OpenAPI or MCP file",
)
  .option("--json", "print JSON")
  .action(toolsCommand);

command("find", "list the cycles in which each agent could see some text")
  .requiredOption("--text <text>", "the text, in any case and spacing", someText)
  .option("--json", "print JSON")
  .action(findCommand);

command("check", "list findings; fail on a broken expectation or a view over budget", PATHS)
  .option("--show-text", "also print what was lost or forgotten, which is the transcripts' text")
  .option("--json", "print JSON")
  .action(checkCommand);

command("compare", "set the cost and harm of two policies side by side", PATHS, "--base")
  .requiredOption("--head <file or preset>", "the policy to compare with the base")
  .option("--json", "print JSON")
  .addOption(new Option("--markdown", "print Markdown, as for a pull request").conflicts("json"))
  .action(compareCommand);

command("tune", "search for policies that cost less or lose less", PATHS)
  .option("--trials <n>", "the most policies to try", positiveInteger, DEFAULT_TRIALS)
  .option("--out <file>", "write the best policy to this file")
  .option("--json", "print JSON")
  .action(tuneCommand);

program
  .command("export")
  .description("print a policy as another program's settings, and name what they cannot express")
  .requiredOption("--policy <file or preset>", POLICY)
  .addOption(
    new Option("--to <program>", "whose settings")
      .choices(Object.keys(TARGETS))
      .makeOptionMandatory(),
  )
  .option("--agent <name>", "the section of this agent")
  .action(exportCommand);

program
  .command("serve")
  .description("manage a live agent's context, by JSON lines on standard input and output")
  .argument("[recording]", "a file to record to; one that exists is resumed")
  .option("--policy <file or preset>", `${POLICY} (default: cache-aware)`)
  .option("--agent <name>", "the first agent's name (default: main)")
  .option("--model <name>", "its model, unless the policy names one")
  .addOption(formatOption("the format of messages and requests").default("openai"))
  .option("--summarise", "ask the client to write summaries")
  .action(serveCommand);

program
  .command("proxy")
  .description("record a live agent's calls, and apply a policy to them, through a loopback server")
  .argument(
    "[command...]",
    "after --, a command to run through it, such as claude, codex or gemini",
  )
  .option("--upstream <url>", "the provider's base address (default: the one that the client uses)")
  .option("--port <n>", "the port to listen on (default: a free one)", port)
  .option("--policy <file or preset>", `${POLICY} (default: none; requests are only recorded)`)
  .option("--record <folder>", "where recordings go (default: this user's recordings folder)")
  .action(async (command: string[], options: ProxyOptions) =>
    (await import("./proxy/command")).proxyCommand(command, options),
  );

const updatePrices = program
  .command("update-prices")
  .description("fetch the latest prices and windows of models")
  .option("--from <address or file>", "the price data of genai-prices", PRICES_URL)
  .action(async ({ from }: { from: string }) => {
    const text = /^https?:/.test(from) ? await download(from) : readText(from);
    printLines([storePrices(text, from)]);
  });

program.hook("preAction", (_, command) => {
  if (command !== updatePrices) loadStoredPrices();
});
