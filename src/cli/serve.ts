/** The library as JSON lines on standard input and output. See docs/library.md. */
import * as z from "zod";
import { ContextOverflowError, type AgentOptions, type Context, type Format } from "../library/api";
import { formatPath, InputError, messageOf, type JsonPath } from "../base/error";
import { asObject, asString, dig, omit, stringifyJson, tryParseJson } from "../base/json";
import { LiveContext } from "../library/context";
import { printJsonLine } from "./terminal";

const object = z.record(z.string(), z.unknown());
const common = { id: z.unknown().optional(), agent: z.string().optional() };
const changes = {
  model: z.string().optional(),
  tools: z.union([z.array(object), z.record(z.string(), object)]).optional(),
  fields: object.optional(),
};

const commandSchema = z.discriminatedUnion("method", [
  z.strictObject({
    ...common,
    method: z.literal("append"),
    messages: z.union([z.array(object), object]),
    usage: object.nullish(),
    toolOutput: z.union([z.boolean(), z.string()]).optional(),
  }),
  z.strictObject({ ...common, method: z.literal("request"), retrieved: z.string().optional() }),
  z.strictObject({
    ...common,
    method: z.literal("prepareCall"),
    name: z.string(),
    arguments: z.unknown(),
    values: object.optional(),
  }),
  z.strictObject({ ...common, method: z.literal("update"), ...changes }),
  z.strictObject({
    ...common,
    method: z.literal("agent"),
    agent: z.string(),
    ...changes,
    format: z.string().optional(),
    private: z.boolean().optional(),
  }),
  z.strictObject({
    ...common,
    method: z.literal("setPolicy"),
    policy: z.union([z.string(), object]),
  }),
  z.strictObject({ ...common, method: z.literal("status") }),
]);

interface ServeOptions {
  policy?: string;
  agent?: string;
  as: Format;
  model?: string;
  summarise?: boolean;
}

export async function serveCommand(
  record: string | undefined,
  options: ServeOptions,
): Promise<void> {
  const lines = inputLines();
  /** Commands that came while a summary was awaited. */
  const waiting: InputLine[] = [];
  const nextLine = async () => waiting.shift() ?? (await lines.next()).value;

  // There is no time limit here: the client sets its own.
  const summarising: Partial<AgentOptions> = {
    summariser: { timeoutMs: Infinity },
    async summarise({ prompt, maxTokens }) {
      printJsonLine({ summarise: { prompt, maxTokens } });
      for (let line; (line = (await lines.next()).value);) {
        const { method, error, summary } = asObject(line.value) ?? {};
        if (method !== undefined) waiting.push(line);
        else if (error !== undefined) throw new Error(stringifyJson(error));
        else return asString(summary);
      }
      return undefined;
    },
  };
  const shared = options.summarise ? summarising : {};

  try {
    const { policy, agent: name, as: format, model } = options;
    const context = new LiveContext<unknown>({ policy, record, name, format, model, ...shared });
    for (let line; (line = await nextLine());) {
      const id = dig(line.value, "id");
      try {
        printJsonLine({ id, ...(await perform(line, context, shared)) });
      } catch (error) {
        printJsonLine({ id, error: describe(error) });
      }
    }
  } finally {
    await lines.return(undefined);
  }
}

interface InputLine {
  number: number;
  /** It is undefined if the line is not JSON. */
  value: unknown;
}

async function* inputLines(): AsyncGenerator<InputLine, undefined> {
  let number = 0;
  for await (const text of inputTexts()) {
    number++;
    if (text.trim()) yield { number, value: tryParseJson(text.trim()) };
  }
}

/** Not `readline`, which also breaks at characters that JSON allows within a string. */
async function* inputTexts(): AsyncGenerator<string> {
  let unfinished = "";
  for await (const chunk of process.stdin.setEncoding("utf8") as AsyncIterable<string>) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
  yield unfinished;
}

async function perform(
  { number: line, value }: InputLine,
  context: Context<unknown>,
  shared: Partial<AgentOptions>,
): Promise<object> {
  const { data, error } = commandSchema.safeParse(value);
  if (!data) {
    const [issue] = error.issues;
    const reason =
      value === undefined
        ? "invalid JSON"
        : [formatPath((issue?.path ?? []) as JsonPath), issue?.message].filter(Boolean).join(": ");
    throw new InputError({ file: "standard input", line }, reason);
  }
  const agent = () => context.agent(data.agent ?? context.name);
  const settings = omit(data, ["id", "method", "agent"]) as Partial<AgentOptions>;
  switch (data.method) {
    case "request":
      return { request: await agent().request(data), call: agent().lastCall };
    case "prepareCall":
      return { call: agent().prepareCall(data, data.values) };
    case "append":
      agent().append(data.messages, data);
      break;
    case "update":
      agent().update(settings);
      break;
    case "agent":
      context.agent(data.agent, { ...shared, ...settings });
      break;
    case "setPolicy":
      context.setPolicy(data.policy);
  }
  return { messageCount: context.messageCount };
}

function describe(error: unknown): object {
  if (error instanceof InputError) return { type: "input", message: error.message };
  if (!(error instanceof ContextOverflowError))
    return { type: "internal", message: messageOf(error) };
  const { message, reason, tokens, limitTokens } = error;
  return { type: "overflow", message, reason, tokens, limitTokens };
}
