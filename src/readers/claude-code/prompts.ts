/** The system prompt and tools of each call, which Claude Code logs in two ways. */
import type { Place } from "../../base/error";
import { asArray, asObject, asString, dig, type JsonObject } from "../../base/json";
import type { MessageFacts, TranscriptBuilder } from "../../transcript/builder";
import { textPart, type Part } from "../../transcript/parts";
import type { Message, ToolDefinition } from "../../transcript/transcript";
import { readBlocks } from "../anthropic/content";
import { readTools } from "../shared/tools";

interface LoggedPrompt {
  readonly parts: readonly Part[];
  readonly tools: readonly ToolDefinition[];
  readonly place: Place;
}

/** Marks where the prompt's cached part ends, and is not sent. */
const BOUNDARY = /^__\w+__$/;

export class Prompts {
  private readonly shapes = new Map<unknown, LoggedPrompt>();
  private readonly requests = new Map<unknown, LoggedPrompt | undefined>();
  /** Each agent's latest prompt, which serves for calls whose requests are not logged. */
  private readonly snapshots = new Map<string, LoggedPrompt>();
  private readonly inForce = new Map<string, { prompt: LoggedPrompt; message: Message }>();

  constructor(private readonly builder: TranscriptBuilder) {}

  noteShape({ shapeHash, shape }: JsonObject, place: Place): void {
    const body = asObject(shape) ?? {};
    const tools = readTools(body, "anthropic", place);
    if (!this.shapes.has(shapeHash))
      this.shapes.set(shapeHash, { parts: readBlocks(body.system), tools, place });
  }

  noteRequest({ id, shapeHash }: JsonObject): void {
    this.requests.set(id, this.shapes.get(shapeHash));
  }

  noteSnapshot(snapshot: unknown, agent: string, place: Place): void {
    const sections = asArray(dig(snapshot, "systemPrompt")) ?? [];
    const text = sections.filter((section) => !BOUNDARY.test(String(section))).join("\n\n");
    const tools = asArray(dig(snapshot, "tools"))?.map((tool) => dig(tool, "schema") ?? tool);
    const prefix = asString(dig(snapshot, "cliPrefix"));
    const earlier = this.snapshots.get(agent);
    const opening = prefix ? [textPart(prefix)] : (earlier?.parts.slice(0, -1) ?? []);
    const prompt = {
      parts: [...opening, textPart(text)],
      tools: tools ? readTools({ tools }, "anthropic", place) : (earlier?.tools ?? []),
      place,
    };
    this.snapshots.set(agent, prompt);

    // The opening line and the tools are logged only after the first call that had them.
    const current = this.inForce.get(agent);
    if (current && current.prompt === earlier && dig(earlier.parts[0], "text") === text)
      Object.assign(current.message, { parts: prompt.parts });
  }

  /** Puts in force what this reply's call was sent. */
  apply({ requestRef }: JsonObject, agent: string, facts: MessageFacts): void {
    const prompt = this.requests.get(requestRef) ?? this.snapshots.get(agent);
    const current = this.inForce.get(agent);
    if (!prompt || (prompt === current?.prompt && !current.message.rewound)) return;
    const message = this.builder.setSystemPrompt(prompt.parts, { ...facts, place: prompt.place });
    this.inForce.set(agent, { prompt, message });
    if (prompt.tools.length > 0) this.builder.setTools(agent, prompt.tools);
  }
}
