/** Tiny builders for OpenAI Chat transcripts, and a replay whose sizes can be done in the head. */
import { Driver } from "../../src/replay/driver";
import { entriesAt, messageAt } from "../../src/engine/view";
import { catalogueOf } from "../../src/models/catalogue";
import { parsePolicy } from "../../src/policy/parse";
import { settingsFor } from "../../src/policy/resolve";
import { readValue } from "../../src/readers/document";
import { measureWith } from "../../src/tokens/measure";
import { joinText } from "../../src/transcript/parts";

export const countWords = (text) => text.match(/\S+/g)?.length ?? 0;

/** A word is a token and an image is ten. Nothing else costs anything. */
export const wordSizes = () =>
  measureWith({
    text: countWords,
    arguments: countWords,
    image: () => 10,
    file: () => 10,
    framing: () => 0,
    request: () => 0,
  });

/** `count` words, the first of which names the message in expectations. */
export const words = (count, first = "w") => [first, ...Array(count - 1).fill("w")].join(" ");

export const system = (content, name?) => ({ role: "system", content, name });
export const user = (content) => ({ role: "user", content });
export const say = (content, name?) => ({ role: "assistant", content, name });
export const result = (id, content) => ({ role: "tool", tool_call_id: id, content });
export const toolCall = (id, tool = "look", args = "{}") => ({
  id,
  type: "function",
  function: { name: tool, arguments: args },
});
export const call = (id, tool?, args?, name?) => ({
  role: "assistant",
  content: null,
  name,
  tool_calls: [toolCall(id, tool, args)],
});

/** `count` calls, each answered by a result named r1, r2 and so on. */
export function toolLoop(count, resultWords = 20, toolOf = (cycle) => (cycle ? "look" : "")) {
  return Array.from({ length: count }, (_, at) => [
    call(`c${at + 1}`, toolOf(at + 1)),
    result(`c${at + 1}`, words(resultWords, `r${at + 1}`)),
  ]).flat();
}

export const read = (document) => readValue(JSON.parse(JSON.stringify(document)), "test.json");
export const policyOf = (policy) => parsePolicy(JSON.stringify(policy), "test.context-policy.json");

export function replayWords(
  document,
  policy = {},
  { agent: name = undefined, reasoning = "all", write = undefined } = {},
) {
  const transcript = document.cycles ? document : read(document);
  const agent = transcript.agents.find((agent) => agent.name === name) ?? transcript.agents[0];
  const settings = settingsFor(policyOf(policy).policy, agent.name);
  const callAt = () => ({
    settings,
    tools: [],
    model: catalogueOf(settings)(undefined),
    time: 0,
    retries: 0,
    windowTokens: settings.window ?? 1e6,
    requestTokens: 0,
    hiddenTokens: 0,
    reasoning,
  });
  const sizes = wordSizes();
  const findSummary = (request) => write && { text: write(request), origin: "model" };
  const script = { agent, messages: transcript.messages, settings, sizes, findSummary, callAt };
  const run = { ...script, ...new Driver(script).finish() };
  const messagesAt = (step) =>
    entriesAt(run.history, step).map((entry) => messageAt(entry, step, sizes));
  return {
    ...run,
    messagesAt,
    get recorded() {
      return replayWords(transcript, { extends: "recorded" }, { agent: name, reasoning });
    },
    /** The first word of each message at the agent's nth call, from 1. */
    view: (nth = run.outcomes.length) =>
      messagesAt(nth - 1).map(({ parts }) => /\S*/.exec(joinText(parts))[0]),
    /** The agent's calls, from 1, at which a figure is not zero. */
    when: (figure) => run.outcomes.flatMap((outcome, step) => (outcome[figure] ? [step + 1] : [])),
  };
}
