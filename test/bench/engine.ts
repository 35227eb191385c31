import {
  AIMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
  trimMessages,
} from "@langchain/core/messages";
import { replay } from "../../src/engine/replay";
import { createContext } from "../../src";
import { counterFor } from "../../src/node/tokenizer";
import { Session } from "../../src/session/session";
import { tuning } from "../../src/session/tune";
import { policyOf, read } from "../support/chat";
import { run } from "./inputs";
import { print, time } from "./timing";

/** LangChain's `trimMessages` at every cycle, with our counts handed to it. */
function langChainReplay({ messages, sizes, agent }, maxTokens) {
  const classes = {
    system: SystemMessage,
    user: HumanMessage,
    assistant: AIMessage,
    tool: ToolMessage,
  };
  const counts = messages.map((message) => sizes.message(message));
  const theirs = messages.map(
    ({ role, index, raw }) =>
      new classes[role]({
        id: String(index),
        content: raw.content ?? "",
        tool_call_id: raw.tool_call_id,
      }),
  );
  const tokenCounter = (some) => some.reduce((sum, { id }) => sum + counts[id], 0);
  return async () => {
    for (const { messagesBefore } of agent.cycles) {
      await trimMessages(theirs.slice(0, messagesBefore), {
        maxTokens,
        strategy: "last",
        includeSystem: true,
        tokenCounter,
      });
    }
  };
}

export async function benchEngine() {
  for (const cycles of [100, 1000]) {
    const session = new Session(read(run(cycles)), counterFor);
    const [{ replay: known }] = session.run(
      policyOf({ extends: "recent", window: 125_000 }),
    ).agents;
    const ours = await time(() => replay(known), { runs: 50, warmUps: 100 });
    print(
      `Replay ${cycles} cycles from known counts`,
      ours,
      "trimMessages",
      await time(langChainReplay(known, 100_000), { runs: 1 }),
    );
  }
  for (const cycles of [200, 2000]) {
    const session = new Session(read(run(cycles)), counterFor);
    const change = (at) =>
      session.run(policyOf({ extends: "summary", summary: { maxTokens: 1000 + at } }));
    print(`Preview ${cycles} cycles with a summary at each`, await time(change, { warmUps: 1 }));
  }
}

export async function benchTuning() {
  const session = new Session(read(run(200)), counterFor);
  const policy = policyOf({});
  const search = (trials) => [...tuning([session], policy, { trials })];
  search(50);
  console.log(
    `Tune 200 cycles from known counts: ${Math.round(1e6 / (await time(() => search(1000), { runs: 1 })))} policies a second`,
  );
}

export async function benchLibrary() {
  const messages = run(10_000);
  const context = createContext({ format: "openai", model: "gpt-4o", policy: { window: 16_000 } });
  context.append(messages.splice(0, 2));
  let done = 0;
  const cycle = async () => {
    await context.request();
    context.append(messages.slice(2 * done, 2 * ++done));
  };
  const early = await time(cycle, { warmUps: 800, runs: 200 });
  print(
    "Library, one cycle near the 10,000th",
    await time(cycle, { warmUps: 8800, runs: 200 }),
    "near the 1,000th",
    early,
  );
}
