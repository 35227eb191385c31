/** Checks requests against the types that the providers' own SDKs declare, with the compiler. */
import { resolve } from "node:path";
import ts from "typescript";

const IMPORTS = `
import type { ChatCompletionMessageParam, ChatCompletionTool } from "openai/resources/chat/completions";
import type { ResponseInputItem, Tool as ResponsesTool } from "openai/resources/responses/responses";
import type { BetaMessageParam, BetaToolUnion, MessageCreateParams } from "@anthropic-ai/sdk/resources/beta/messages";
import type { Content, Tool as GeminiTool } from "@google/genai";
import type { ModelMessage } from "ai";`;

/** The type of each entry of a request's lists. */
const TYPES = {
  openai: { messages: "ChatCompletionMessageParam", tools: "ChatCompletionTool" },
  responses: { input: "ResponseInputItem", tools: "ResponsesTool" },
  anthropic: {
    system: "Exclude<MessageCreateParams['system'] & {}, string>[number] | string",
    messages: "BetaMessageParam",
    tools: "BetaToolUnion",
  },
  gemini: { contents: "Content", tools: "GeminiTool" },
  "ai-sdk": { messages: "ModelMessage" },
};

const linesOf = (format, request) =>
  Object.entries(TYPES[format]).flatMap(([key, type]) =>
    [request[key] ?? []].flat().map((entry) => `(${JSON.stringify(entry)}) satisfies ${type};`),
  );

function refusedAmong(lines) {
  const file = resolve("test/support/requests-to-check.ts");
  const source = ts.createSourceFile(file, [...lines, IMPORTS].join("\n"), ts.ScriptTarget.Latest);
  const options = {
    strict: true,
    types: [],
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
  };
  const host = ts.createCompilerHost(options);
  const { getSourceFile } = host;
  host.getSourceFile = (name, ...rest) =>
    resolve(name) === file ? source : getSourceFile(name, ...rest);
  const errors = ts.createProgram([file], options, host).getSemanticDiagnostics(source);
  return new Set(
    errors.map(({ start, messageText }) => {
      const line = lines[source.text.slice(0, start).split("\n").length - 1];
      if (!line) throw new Error(ts.flattenDiagnosticMessageText(messageText, "\n"));
      return line;
    }),
  );
}

/**
 * The entries that were written and that the SDK would refuse. Providers take more than their SDKs
 * declare, so a request may have one of these for each such entry of the `given` one that it changed.
 */
export function typeFaultsIn(cases) {
  const pairs = cases.map(({ format, given = {}, written }) =>
    [given, written].map((request) => linesOf(format, request)),
  );
  const refused = refusedAmong([...new Set(pairs.flat(2))]);
  const onlyIn = (lines, others) =>
    lines.filter((line) => refused.has(line) && !others.includes(line));
  return pairs.flatMap(([given, written]) =>
    onlyIn(written, given).slice(onlyIn(given, written).length),
  );
}
