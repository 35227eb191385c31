/** Whole requests, and what a policy makes of them. */
import { viewOf } from "../../src/replay/replay";
import { Session } from "../../src/replay/session";
import { WRITERS } from "../../src/writers/writers";
import { countWords, policyOf, read } from "./chat";

/** What `view` writes for the last cycle of a file that holds this request. By default a word is a token. */
export function viewed(format, request, policy, counterFor = () => countWords) {
  const session = new Session(read(request), counterFor);
  const run = session.replay(policyOf(policy)).agents.at(-1);
  return JSON.parse(JSON.stringify(WRITERS[format](viewOf(run, run.outcomes.length - 1))));
}

export const LISTS = {
  openai: "messages",
  responses: "input",
  anthropic: "messages",
  gemini: "contents",
  "ai-sdk": "messages",
};

/** The request with more turns of plain text, which make all that it held old. */
export function prolonged(format, request, turns = 2) {
  const said = (role, text) =>
    format === "gemini"
      ? { role: role === "user" ? role : "model", parts: [{ text }] }
      : { role, content: text };
  const more = Array.from({ length: turns }, (_, at) => [
    said("assistant", `answer ${at}`),
    said("user", `question ${at}`),
  ]);
  const list = request[LISTS[format]];
  const items = typeof list === "string" ? [said("user", list)] : list;
  return { ...request, [LISTS[format]]: [...items, ...more.flat()] };
}
