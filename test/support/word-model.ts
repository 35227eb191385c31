import { missName } from "../../src/analysis/miss";
import { Session } from "../../src/replay/session";
import { countWords, policyOf, read } from "./chat";

const FRAMING = [
  "lineBreak",
  "request",
  "message",
  "system",
  "call",
  "argument",
  "parallel",
  "extraCall",
  "result",
];

/** Overrides that make any model count a word as a token, and nothing else. */
export const IN_WORDS = {
  counting: {
    ...Object.fromEntries(FRAMING.map((key) => [key, 0])),
    scale: 1,
    resultNamesTool: false,
  },
};

/** The names of the tools in these tests are framing, and so free. */
const count = (text) => (/^(look|shot|plan|Read)$/.test(text) ? 0 : countWords(text));

/** The whole pipeline, with real cache rules and prices but sizes that can be done in the head. */
export function runInWords(document, { models = {}, ...policy } = {}, agent = 0) {
  const session = new Session(document.cycles ? document : read(document), () => count);
  const run = session.replay(policyOf({ ...policy, models: { "*": IN_WORDS, ...models } })).agents[
    agent
  ];
  return Object.assign(Object.create(run), {
    run,
    session,
    tokens: run.outcomes.map(({ tokens }) => tokens),
    reads: run.bill.cache.map(({ readTokens }) => readTokens),
    writes: run.bill.cache.map(({ writeTokens }) => writeTokens),
    misses: run.bill.cache.map(missName),
  });
}
