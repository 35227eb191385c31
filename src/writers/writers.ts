import type { JsonObject } from "../base/json";
import type { Dialect } from "../transcript/transcript";
import { writeAiSdk } from "./ai-sdk";
import { writeAnthropic } from "./anthropic";
import { writeGemini } from "./gemini";
import { writeOpenAi } from "./openai";
import { writeResponses } from "./responses";
import type { View } from "./view";

export const WRITERS: Record<Dialect, (view: View) => JsonObject> = {
  openai: writeOpenAi,
  responses: writeResponses,
  anthropic: writeAnthropic,
  gemini: writeGemini,
  "ai-sdk": writeAiSdk,
};
