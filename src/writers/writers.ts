import { writeAnthropic } from "./anthropic";
import { writeOpenAi } from "./openai";
import { writeResponses } from "./responses";

export const WRITERS = {
  openai: writeOpenAi,
  responses: writeResponses,
  anthropic: writeAnthropic,
};

export type RequestFormat = keyof typeof WRITERS;
