import { writeAnthropic } from "./anthropic";
import { writeOpenAi } from "./openai";

export const WRITERS = { openai: writeOpenAi, anthropic: writeAnthropic };

export type RequestFormat = keyof typeof WRITERS;
