/** Inputs on which a careless step takes quadratic time. Each is timed at one size, and at 10 or 30 times that. */
import { createContext } from "../../src";
import { counterFor } from "../../src/node/tokenizer";
import { viewOf } from "../../src/replay/replay";
import { Session } from "../../src/replay/session";
import { WRITERS } from "../../src/writers/writers";
import { call, policyOf, read, result, say, toolCall, user } from "../support/chat";
import { answer, reply, text, typed, use } from "../support/claude-code";
import { codex, item } from "../support/logs";
import { print, time } from "./timing";

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at)).flat();

/** Reads, replays, and writes the last request. */
const replaying =
  (records, policy = {}) =>
  () => {
    const [replay] = new Session(read(records), counterFor).replay(policyOf(policy)).agents;
    for (const write of Object.values(WRITERS)) write(viewOf(replay, replay.outcomes.length - 1));
  };

const turn = (id, fields = {}) => [typed(`ask ${id}`, fields), reply(id, [text(`say ${id}`)])];
const PROTECTING = { protect: [{ role: "user", latest: 2 }] };
const BINDING = { tools: { bind: { token: { caller: true } } } };
const secret = (at) => `sk-${(at * 2654435761).toString(36)}-${at}`;
const signedCall = (at) => [
  call(`c${at}`, "look", JSON.stringify({ token: secret(at) })),
  result(`c${at}`, `signed in with ${secret(at)}`),
];

const INPUTS = [
  [
    "rewinds along a run",
    300,
    9000,
    (count) =>
      replaying(
        times(count, (at) => {
          const kept = turn(`k${at}`);
          return [...kept, ...turn(`a${at}`), ...turn(`b${at}`, { parentUuid: kept[1].uuid })];
        }),
        PROTECTING,
      ),
  ],
  [
    "rewinds to one point",
    300,
    9000,
    (count) => {
      const kept = turn("k");
      return replaying([
        ...kept,
        ...times(count, (at) => turn(`a${at}`, { parentUuid: kept[1].uuid })),
      ]);
    },
  ],
  [
    "rewinds in Codex",
    300,
    9000,
    (count) => {
      const exchange = [codex.item(item.user("ask")), codex.item(item.say("say"))];
      return replaying(
        times(count, () => [
          ...exchange,
          ...exchange,
          codex.event({ type: "thread_rolled_back", num_turns: 1 }),
        ]),
      );
    },
  ],
  [
    "parallel calls in one message",
    1000,
    30_000,
    (count) =>
      replaying(
        [
          user("go"),
          {
            role: "assistant",
            tool_calls: times(count, (at) => toolCall(`c${at}`, "look", `{"page":${at}}`)),
          },
          ...times(count - 1, (at) =>
            result(`c${at}`, `the text of page ${at}, which is longer than a placeholder`),
          ),
          ...times(7, () => [say("and"), user("so")]),
        ],
        { window: 1e7, trim: { arguments: true } },
      ),
  ],
  [
    "parallel calls on lines of their own",
    1000,
    30_000,
    (count) =>
      replaying([
        typed("go"),
        ...times(count, (at) => reply("m", [use(`c${at}`)])),
        ...times(count, (at) => typed([answer(`c${at}`, "text")])),
      ]),
  ],
  [
    "rotating secrets in a preview",
    300,
    3000,
    (count) => replaying([user("go"), ...times(count, signedCall)], BINDING),
  ],
  [
    "rotating secrets in a live run",
    300,
    3000,
    (count) => async () => {
      const context = createContext({
        format: "openai",
        model: "gpt-4o",
        policy: { ...BINDING, window: 2000 },
        tools: [
          {
            type: "function",
            function: {
              name: "look",
              parameters: { type: "object", properties: { token: { type: "string" } } },
            },
          },
        ],
      });
      context.append(user("go"));
      for (let at = 0; at < count; at++) {
        await context.request();
        context.prepareCall({ name: "look", arguments: {} }, { token: secret(at) });
        context.append([call(`c${at}`), result(`c${at}`, `signed in with ${secret(at)}`)]);
      }
    },
  ],
];

export async function benchGrowth() {
  for (const [name, few, many, prepare] of INPUTS) {
    const small = await time(prepare(few), { warmUps: 1 });
    print(
      `${many} ${name}`,
      await time(prepare(many), { runs: 3 }),
      `${many / few} times ${few} of them`,
      (small * many) / few,
    );
  }
}
