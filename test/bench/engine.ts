import {
  AIMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
  trimMessages,
} from "@langchain/core/messages";
import { get_encoding } from "tiktoken";
import { Driver } from "../../src/replay/driver";
import { createContext } from "../../src";
import { counterFor } from "../../src/node/tokenizer";
import { Session } from "../../src/replay/session";
import { tuning } from "../../src/analysis/tuning/tune";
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
    const [known] = session.replay(policyOf({ extends: "recent", window: 125_000 })).agents;
    const ours = await time(() => new Driver(known).finish(), { runs: 50, warmUps: 100 });
    print(
      `Replay ${cycles} cycles from known counts`,
      ours,
      "trimMessages",
      await time(langChainReplay(known, 100_000), { runs: 1 }),
    );
  }
  for (const cycles of [200, 2000]) {
    const session = new Session(read(run(cycles)), counterFor);
    const change = (preset) =>
      time(
        (at) => session.replay(policyOf({ extends: preset, summary: { maxTokens: 1000 + at } })),
        {
          warmUps: 1,
        },
      );
    print(
      `Preview ${cycles} cycles with a summary at each`,
      await change("summary"),
      "without summaries",
      await change("bursty"),
    );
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
  context.append(messages.slice(0, 2));
  let done = 0;
  const cycle = async () => {
    await context.request();
    context.append(messages.slice(2 * ++done, 2 * done + 2));
  };
  const plain = get_encoding("o200k_base");
  for (const cycles of [100, 1000, 10_000]) {
    const ours = await time(cycle, { warmUps: cycles - done - 50, runs: 50 });
    const [known] = new Session(read(messages.slice(0, 2 * cycles)), counterFor).replay(
      policyOf({}),
    ).agents;
    const trimOnce = langChainReplay(
      { ...known, agent: { cycles: known.agent.cycles.slice(-1) } },
      16_000,
    );
    const theirs = (at) => trimOnce(plain.encode_ordinary(messages[2 * (cycles - at) - 1].content));
    print(
      `Library, one cycle near number ${cycles}`,
      ours,
      "plain tiktoken and trimMessages",
      await time(theirs),
    );
  }
}
