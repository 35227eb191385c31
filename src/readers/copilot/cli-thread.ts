/** The events of one agent in a Copilot CLI session. */
import { asString, dig, type JsonObject } from "../../base/json";
import type { Added, MessageFacts, TranscriptBuilder } from "../../transcript/builder";
import type { Injected } from "../../transcript/injected";
import { joinText, textPart, type Content, type Part } from "../../transcript/parts";
import type { InnerUsage, Message } from "../../transcript/transcript";
import { asText } from "../shared/fields";
import { billAside, replaceHistory } from "../shared/history";
import { readLooseCalls, readLooseContent } from "../shared/loose";
import { cutAround, promptMessages } from "../shared/user-message";

export class CliThread {
  /** The task of a sub-agent. Early releases log it only in the call that started it. */
  task: string | undefined;
  private systemPrompt: readonly Part[] | undefined;
  private first: Message | undefined;
  private reply: (Added & { callId: unknown }) | undefined;
  private usage: InnerUsage | undefined;
  /** What the hook at the session's start added. It runs again on resuming, but is sent once. */
  private hookText = "";
  private readonly typed: string[] = [];
  /** The text of each skill by its name, the latest last. */
  private readonly skills = new Map<string, string>();
  /** Skills that were invoked, and that no later event has shown being sent. */
  private readonly skillsToSend = new Set<string>();
  /** What has come since a summary was begun. The agent works on meanwhile, and keeps these. */
  private sinceSummaryBegan: Message[] | undefined;

  constructor(
    private readonly builder: TranscriptBuilder,
    readonly name: string,
    /** The images of an attachment or a result. */
    private readonly imagesIn: (list: unknown) => Content[],
  ) {}

  setSystemPrompt(content: unknown, facts: MessageFacts): void {
    this.systemPrompt = readLooseContent(content);
    this.builder.setSystemPrompt(this.systemPrompt, facts);
  }

  inject(injected: Injected, content: unknown, facts: MessageFacts): void {
    const parts = readLooseContent(content);
    if (parts.length > 0) this.add({ ...facts, role: "user", parts, injected });
  }

  readStartHook(text: string, facts: MessageFacts): void {
    if (text !== this.hookText) this.inject("hook", (this.hookText = text), facts);
  }

  readPrompt(data: JsonObject, facts: MessageFacts): void {
    const words = asText(data.content);
    const sent = asString(data.transformedContent) ?? words;
    const source = asText(data.source);
    for (const name of this.skillsToSend)
      if (sent.includes(this.skills.get(name) ?? "")) this.skillsToSend.delete(name);
    if (source.startsWith("skill-")) return this.inject("skill", sent, facts);
    // The first message from another agent is this one's task.
    if (source.startsWith("agent-") && this.reply) return this.inject("agent", sent, facts);
    if (data.isAutopilotContinuation || source === "system")
      return this.inject("reminder", sent, facts);

    this.typed.push(words);
    const images = this.imagesIn(data.attachments).map((part) => ({ part }));
    const pieces = cutAround(sent, words).flatMap((piece) =>
      piece.injected ? [piece] : [piece, ...images],
    );
    for (const draft of promptMessages(pieces, facts)) this.add(draft);
  }

  readReply(data: JsonObject, facts: MessageFacts): void {
    const thought = data.reasoningText ?? ((data.reasoningOpaque ?? data.encryptedContent) && "");
    const parts: Part[] = [
      ...(typeof thought === "string" ? [{ kind: "reasoning", text: thought } as const] : []),
      ...readLooseContent(data.content),
      ...readLooseCalls(data.toolRequests),
    ];
    const { apiCallId: callId } = data;
    if (callId && this.reply?.callId === callId)
      return this.builder.extend(this.reply.message, parts);

    if (this.task && this.typed.length === 0) this.readPrompt({ content: this.task }, facts);
    for (const name of this.skillsToSend) this.deliverSkill(name, {}, facts);
    const model = asString(data.model) ?? this.usage?.model;
    const draft = { ...facts, role: "assistant", parts, author: this.name } as const;
    this.reply = { ...this.add(draft, { model, usage: this.usage }), callId };
    this.usage = undefined;
  }

  /** Usage comes before its reply or after it. Some is for a call that has no reply in the log. */
  readUsage(usage: InnerUsage | undefined, callId: unknown): void {
    const { cycle, callId: latest } = this.reply ?? {};
    if (cycle && callId && callId === latest) return void (cycle.usage = usage ?? cycle.usage);
    billAside(this.builder, this.name, this.usage);
    this.usage = usage;
  }

  readResult(data: JsonObject, facts: MessageFacts): void {
    const content = [
      ...readLooseContent(dig(data, "result", "content") ?? dig(data, "error", "message")),
      ...this.imagesIn(dig(data, "result", "binaryResultsForLlm")),
    ];
    if (data.isUserRequested) return this.inject("command", joinText(content), facts);
    const [callId, isError] = [asText(data.toolCallId), data.success === false];
    this.add({ ...facts, role: "tool", parts: [{ kind: "result", callId, content, isError }] });
  }

  /** A skill that is invoked again may be logged without its text. */
  invokeSkill({ name: key, content }: JsonObject): void {
    const name = asText(key);
    const text = asString(content) ?? this.skills.get(name) ?? "";
    this.skills.delete(name);
    this.skills.set(name, text);
    this.skillsToSend.add(name);
  }

  deliverSkill(name: string, { content, prefix, suffix }: JsonObject, facts: MessageFacts): void {
    this.skillsToSend.delete(name);
    const text = [prefix, content ?? this.skills.get(name), suffix].map(asText).join("");
    this.inject("skill", text, facts);
  }

  beginSummary(): void {
    this.sinceSummaryBegan = [];
  }

  /** Beside its summary, a compaction sends all that the person has typed, and the latest skill. */
  compact(summary: string | undefined, facts: MessageFacts): void {
    const since = this.sinceSummaryBegan ?? [];
    this.sinceSummaryBegan = undefined;
    if (summary === undefined) return;
    const typedSince = since.filter(({ typed }) => typed).length;
    const typed = this.typed.slice(0, this.typed.length - typedSince);
    const user = { ...facts, role: "user" } as const;
    const skills = [...this.skills.values()].slice(-1).map(textPart);
    this.hookText = "";
    replaceHistory(this.builder, [
      { ...user, parts: [...typed, summary].map(textPart) },
      ...skills.map((skill) => ({ ...user, parts: [skill], injected: "skill" as const })),
      ...since,
    ]);
  }

  /** Abandons the messages from `from` on, or else all of them. The system prompt stays. */
  rewind(from: number | undefined, facts: MessageFacts): void {
    const start = from ?? this.first?.index ?? Infinity;
    const abandoned = this.builder.messages
      .slice(start)
      .filter(({ typed, rewound, audience }) => typed && !rewound && audience?.[0] === this.name);
    this.typed.splice(this.typed.length - abandoned.length);
    this.builder.rewind(start, facts);
    if (this.systemPrompt) this.builder.setSystemPrompt(this.systemPrompt, facts);
  }

  private add(...[draft, call]: Parameters<TranscriptBuilder["add"]>): Added {
    const added = this.builder.add(draft, call);
    this.first ??= added.message;
    this.sinceSummaryBegan?.push(added.message);
    return added;
  }
}
