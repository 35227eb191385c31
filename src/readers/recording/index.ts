/** Our own recordings. A live run passes each line through this same reader, so the two cannot differ. */
import { stringifyJson } from "../../base/json";
import { InputError, within, type JsonPath, type Place } from "../../base/error";
import type {
  MessageDraft,
  MessageSink,
  TranscriptBuilder,
  Writable,
} from "../../transcript/builder";
import { contentIn } from "../../transcript/parts";
import { noteReasoningSize } from "../../transcript/settle";
import { withSourceTools, type Cycle, type Setup } from "../../transcript/transcript";
import { itemReader } from "../items";
import { USAGE_READERS } from "../exchanges/answer";
import { RequestReader } from "./requests";
import { readTime } from "../shared/fields";
import type { LogFormat, LogRecord, RecordReader } from "../format";
import { RECORDING_FORMAT, RECORDING_VERSION, recordSchema, type LineOf } from "./schema";
import { readTools } from "../shared/tools";

export const recording: LogFormat = {
  id: RECORDING_FORMAT,
  title: "Context Inspector recording",
  lines: {
    recognises: ({ type, format }) => type === "header" && format === RECORDING_FORMAT,
    start: (builder, [header]) => {
      checkVersion(header);
      return new RecordingReader(builder);
    },
  },
};

export function checkVersion(header: LogRecord | undefined): void {
  if (!header || header.value.version === RECORDING_VERSION) return;
  const version = stringifyJson(header.value.version);
  throw new InputError(
    header.place,
    `this recording is version ${version}, and this release reads version ${RECORDING_VERSION}`,
  );
}

export class RecordingReader implements RecordReader {
  /** Each agent's setup, and the line that gave it. */
  readonly setups = new Map<string, { setup: Setup; line: LineOf<"agent"> }>();
  /** Each agent's last call. */
  private readonly calls = new Map<string, Writable<Cycle>>();
  /** One reply may be appended item by item, so the reader lasts until someone else writes or calls. */
  private current: { line: LineOf<"messages">; read: ReturnType<typeof itemReader> } | undefined;

  private readonly privateAgents = new Set<string>();
  readonly requests: RequestReader;

  constructor(private readonly builder: TranscriptBuilder) {
    this.requests = new RequestReader(builder);
    builder.keepsNames = true;
  }

  read({ value, place }: LogRecord): void {
    const { data: line, error } = recordSchema.safeParse(value);
    if (!line) {
      const { path = [], message = "invalid" } = error.issues[0] ?? {};
      throw new InputError(within(place, ...(path as JsonPath)), message);
    }
    if (line.type === "agent") this.readSetup(line, place);
    if (line.type === "call") this.readCall(line, place);
    if (line.type === "messages") this.readMessages(line, place);
    if (line.type === "request") this.requests.readRequest(line, place);
    if (line.type === "reply") this.requests.readReply(line, place);
    if (line.type !== "agent" && line.type !== "messages") return;
    // Early recordings say so only of an agent's messages.
    if (line.private) this.privateAgents.add(line.agent);
    else if (line.type === "messages") this.privateAgents.delete(line.agent);
  }

  isPrivate(agent: string): boolean {
    return this.privateAgents.has(agent);
  }

  lastCallOf(agent: string): Cycle | undefined {
    return this.calls.get(agent);
  }

  private readSetup(line: LineOf<"agent">, place: Place): void {
    const { agent, format: dialect, model, fields = {}, policy } = line;
    const tools = withSourceTools(
      readTools(line, dialect, place),
      readTools({ tools: line.sourceTools }, undefined, place),
    );
    this.setups.set(agent, { setup: { request: { dialect, fields }, tools, policy, model }, line });
    this.builder.factsOf(agent).tools = tools;
    this.builder.recognisesInjected = line.keepsInstructions === true;
  }

  private readCall(line: LineOf<"call">, place: Place): void {
    const { agent, after, sizes } = line;
    const { setup = this.setups.get(agent)?.setup, asked } = this.requests;
    const body = asked?.body;
    if (!setup)
      throw new InputError(place, `no earlier line sets up the agent ${JSON.stringify(agent)}`);
    const messagesBefore = Math.min(after, this.builder.messages.length);
    const cycle = this.builder.addCycle({
      agent,
      messagesBefore,
      model: setup.model,
      sent: { ...line, setup, time: readTime(line.time), body },
      body: setup.policy.extends === "recorded" ? body : undefined,
    });
    this.calls.set(agent, cycle);
    this.builder.factsOf(agent).window = sizes.window;
    this.current = undefined;
  }

  private readMessages(line: LineOf<"messages">, place: Place): void {
    const continues =
      this.current?.line.agent === line.agent && this.current.line.format === line.format;
    const read = (continues && this.current?.read) || itemReader(line.format, this.sink());
    this.current = { line, read };
    const at = line.asGiven ? "appended" : undefined;
    line.messages.forEach((message, index) => read(message, within(place, "messages", index), at));

    const call = this.calls.get(line.agent);
    if (!call || !line.usage) return;
    call.usage = USAGE_READERS[line.format](line.usage);
    noteReasoningSize(call);
  }

  /** Gives each message what the current line says of it, and each reply to the call that it answers. */
  private sink(): MessageSink {
    const { builder } = this;
    return {
      get last() {
        return builder.last;
      },
      hasCalls: true,
      extend: (message, parts) => builder.extend(message, parts),
      add: (draft) => {
        const added = builder.add(this.current ? attribute(draft, this.current.line) : draft);
        const call =
          draft.role === "assistant" ? this.calls.get(added.message.author ?? "") : undefined;
        if (call) call.reply ??= added.message;
        return added;
      },
    };
  }
}

function attribute(
  draft: MessageDraft,
  { agent, time, toolOutput, private: isPrivate }: LineOf<"messages">,
): MessageDraft {
  const audience = isPrivate || draft.role === "system" ? [agent] : undefined;
  const author = draft.role === "assistant" || draft.role === "tool" ? agent : undefined;
  const attributed = { ...draft, audience, author, time: readTime(time) };
  if (draft.role !== "user" || !toolOutput) return attributed;
  return {
    ...attributed,
    author: agent,
    typed: false,
    parts: [{ kind: "result", tool: toolOutput, content: contentIn(draft.parts) }],
  };
}
