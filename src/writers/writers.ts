import type { JsonObject } from "../base/json";
import type { Dialect } from "../transcript/transcript";
import { aiSdkFormat } from "./ai-sdk";
import { anthropicFormat } from "./anthropic";
import { geminiFormat, inCallOrder } from "./gemini";
import { openAiFormat } from "./openai";
import { responsesFormat } from "./responses";
import type { View } from "./view";
import { write } from "./write";

export const WRITERS: Record<Dialect, (view: View) => JsonObject> = {
  openai: (view) => write(view, "openai", openAiFormat),
  responses: (view) => write(view, "responses", responsesFormat),
  anthropic: (view) => write(view, "anthropic", anthropicFormat),
  gemini: (view) => write(inCallOrder(view), "gemini", geminiFormat),
  "ai-sdk": (view) => write(view, "ai-sdk", aiSdkFormat),
};
