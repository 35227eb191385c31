import {
  definitionTokens,
  type ToolReport,
  type ToolTokens,
  toolReport,
} from "../analysis/reports/tool-report";
import { InputError } from "../base/error";
import { textTable } from "../base/table";
import { formatCost, formatCount, formatShare, plural } from "../base/wording";
import { catalogueOf } from "../models/catalogue";
import { readPolicy } from "../node/read-policy";
import { readSources, readToolFile } from "../node/read-tools";
import { counterFor } from "../node/tokenizer";
import { settingsFor } from "../policy/resolve";
import { estimator } from "../replay/estimates";
import { definitionsUnder } from "../replay/tooling";
import type { Sizes } from "../tokens/sizes";
import type { ToolDefinition } from "../transcript/transcript";
import { EMPTY_SCHEMA } from "../writers/view";
import { open, type CommonOptions } from "./open";
import { printJson, printLines } from "./terminal";

interface Listing {
  before: readonly ToolDefinition[];
  after: readonly ToolDefinition[];
  sizes: Sizes;
  report?: ToolReport;
}

export function toolsCommand(file: string, options: CommonOptions): void {
  const { before, after, sizes, report } = list(file, options);
  const tokensBefore = definitionTokens(before, sizes);
  const tokensAfter = definitionTokens(after, sizes);
  if (options.json) {
    const tools = after.map(({ name, description = "", parameters = EMPTY_SCHEMA }) => ({
      name,
      description,
      parameters,
    }));
    const { tools: usage, traffic, isSimulated, suggestions, unmatched } = report ?? {};
    const ofRun = { usage, traffic, isSimulated, suggestions, unmatched };
    return printJson({ tools, tokensBefore, tokensAfter, ...ofRun });
  }
  printLines([
    `${plural(after.length, "definition")}: ${change(tokensBefore, tokensAfter)} tokens in each request, estimated.`,
    ...(report
      ? describeReport(report)
      : after.map(
          ({ name, parameters }) =>
            `  ${name}(${Object.keys(parameters?.properties ?? {}).join(", ")})`,
        )),
  ]);
}

/** The file is a transcript or, failing that, a source of tools. */
function list(file: string, options: CommonOptions): Listing {
  try {
    const { agents } = open(file, options);
    const replay = agents.reduce((most, each) =>
      each.outcomes.length > most.outcomes.length ? each : most,
    );
    const [before = [], after = []] = [replay.full, replay].map(
      ({ outcomes }) => outcomes.at(-1)?.call.tools,
    );
    const shown = replay.outcomes.at(-1)?.call.shape?.conceal(after) ?? after;
    return { before, after: shown, sizes: replay.sizing.estimates, report: toolReport(replay) };
  } catch (error) {
    const isUnread =
      error instanceof InputError &&
      error.place.file === file &&
      /^(?:unknown format|invalid JSON)/.test(error.reason);
    const own = isUnread ? readToolFile(file) : undefined;
    if (!own) throw error;
    const { policy, file: policyFile } = readPolicy(options.policy ?? "bursty");
    const settings = settingsFor(policy, options.agent);
    const before = definitionsUnder(
      { ...settings, tools: {} },
      own,
      readSources(policyFile, settings.tools.sources ?? []),
    );
    const sizes = estimator(counterFor)(catalogueOf(settings)(settings.model), undefined);
    return { before, after: definitionsUnder(settings, before), sizes };
  }
}

const arrow = (before: string, after: string) =>
  after === before ? before : `${before} → ${after}`;
const change = (before: number, after: number) => arrow(formatCount(before), formatCount(after));

function describeReport(report: ToolReport): string[] {
  const { tools, traffic, isSimulated, suggestions, unmatched } = report;
  const keys: (keyof ToolTokens)[] = ["definition", "arguments", "results", "sent"];
  const costTitle = isSimulated ? "input cost, simulated" : "input cost";
  const rows = [
    ["tool", "calls", "definition", "arguments", "results", "sent over the run", costTitle],
    ...tools.map(({ name, calls, before, after }) => [
      name,
      formatCount(calls),
      ...keys.map((key) => change(before[key], after[key])),
      arrow(formatCost(before.cost), formatCost(after.cost)),
    ]),
  ];
  const saved =
    traffic.before > 0 ? `, ${formatShare(1 - traffic.after / traffic.before)} saved` : "";
  const section = (title: string, lines: string[]) =>
    lines.length > 0 ? ["", title, ...lines.map((line) => `  ${line}`)] : [];
  return [
    `Arguments and results, each counted once: ${change(traffic.before, traffic.after)} tokens${saved}.`,
    "",
    ...textTable(rows),
    ...section("Rules with no effect:", unmatched),
    ...section(
      "Suggestions, from this run alone:",
      suggestions.map(({ message }) => message),
    ),
  ];
}
