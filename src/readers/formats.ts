import { InputError, type Place } from "../base/error";
import { agentChat } from "./frameworks/agent-chat";
import { aiSdk } from "./frameworks/ai-sdk";
import { aiSdkUi } from "./frameworks/ai-sdk-ui";
import { anthropicMessages } from "./anthropic/messages";
import { atif } from "./frameworks/atif";
import { claudeCode } from "./claude-code";
import { codexRollout } from "./codex";
import { copilotChat } from "./copilot/chat";
import { copilotCli } from "./copilot/cli";
import type { LogFormat } from "./format";
import { gateway } from "./gateway";
import { geminiCli } from "./gemini/cli";
import { geminiContents } from "./gemini/contents";
import { groupChat } from "./frameworks/group-chat";
import { langChain } from "./frameworks/langchain";
import { openAiChat } from "./openai/chat";
import { openAiResponses } from "./openai/responses";
import { opencode } from "./opencode";
import { otelGenAi } from "./otel";
import { pi } from "./pi";
import { recording } from "./recording";

/** The first format that recognises a file reads it, so the more particular come first. */
export const FORMATS: readonly LogFormat[] = [
  recording,
  claudeCode,
  codexRollout,
  geminiCli,
  pi,
  opencode,
  copilotCli,
  copilotChat,
  atif,
  otelGenAi,
  gateway,
  langChain,
  groupChat,
  agentChat,
  openAiResponses,
  geminiContents,
  aiSdk,
  aiSdkUi,
  anthropicMessages,
  openAiChat,
];

export function unknownFormat(place: Place, found: string): InputError {
  const titles = [...new Set(FORMATS.map(({ title }) => title))].join(", ");
  return new InputError(place, `unknown format: ${found}. The formats read are ${titles}.`);
}

/** What a value looks like, to help someone see why it was not recognised. */
export function describeShape(value: unknown): string {
  if (Array.isArray(value)) {
    return value.length ? `a list that starts with ${describeShape(value[0])}` : "an empty list";
  }
  if (typeof value !== "object" || value === null) return "a single value";
  const keys = Object.keys(value).slice(0, 6);
  if (keys.length === 0) return "an empty object";
  return `an object with the keys ${keys.map((key) => JSON.stringify(key.slice(0, 40))).join(", ")}`;
}
