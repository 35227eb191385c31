/** What whole requests cost, against a provider that needs no socket and answers at once. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { applyPolicy, contextFetch } from "../../src";
import { counterFor } from "../../src/node/tokenizer";
import { ANSWERS } from "../support/answers";
import { user } from "../support/chat";
import { pieces } from "./inputs";
import { print, quantile, time } from "./timing";

const [HISTORY_TOKENS, CONVERSATIONS, ROUNDS] = [100_000, 50, 6];
const ADDRESS = "http://127.0.0.1/v1/messages";

function exchange(id, output) {
  const calls = [{ id, name: "read", input: { path: `src/f${id}.ts` } }];
  const { response } = ANSWERS.anthropic({ id, words: "Next.", calls, inputTokens: 100_000 });
  const { role, content } = response;
  const result = user([{ type: "tool_result", tool_use_id: content[1].id, content: output }]);
  return { response, messages: [{ role, content }, result] };
}

export async function benchWholeRequests() {
  const [text, count] = [pieces(2000), counterFor("o200k_base")];
  const tools = Array.from({ length: 20 }, (_, at) => ({
    name: at ? `tool${at}` : "read",
    description: text.next().value,
    input_schema: { type: "object" },
  }));
  const history = [];
  for (let tokens = 0, output; tokens < HISTORY_TOKENS; tokens += count(output))
    history.push(...exchange(history.length, (output = text.next().value)).messages);
  const requestOf = (task) => ({
    ...{ model: "claude-sonnet-4-6", max_tokens: 8000, system: "You read files.", tools },
    messages: [user(`Task ${task}.`), ...history],
  });

  let answer;
  const provider = async () => Response.json(answer);
  /** The median call of all the conversations, which take turns. */
  async function timeCalls(send) {
    const [requests, times] = [Array.from({ length: CONVERSATIONS }, (_, at) => requestOf(at)), []];
    for (let round = 0; round < ROUNDS; round++) {
      for (const [at, request] of requests.entries()) {
        const { response, messages } = exchange(`${at}_${round}`, text.next().value);
        const body = Buffer.from(JSON.stringify(request));
        answer = response;
        const call = async () => (await send(ADDRESS, { method: "POST", body })).json();
        times.push(await time(call, { runs: 1 }));
        request.messages.push(...messages);
      }
    }
    return [times.slice(CONVERSATIONS), times.slice(0, CONVERSATIONS)].map((each) =>
      quantile(each, 0.5),
    );
  }

  const record = mkdtempSync(join(tmpdir(), "context-inspector-"));
  const [direct] = await timeCalls(provider);
  for (const policy of [undefined, "cache-aware"]) {
    const relay = contextFetch({ policy, record, fetch: provider });
    const [later, first] = await timeCalls(relay);
    const name = `contextFetch, ${policy ?? "no policy"}, ${relay.tally().recordings.length} conversations of 100,000 tokens`;
    print(name, later, "direct", direct);
    print(`${name}, met midway`, first);
  }
  rmSync(record, { recursive: true });
  const apply = () => applyPolicy(requestOf(0), { format: "anthropic" });
  print("applyPolicy, 100,000 tokens", await time(apply, { warmUps: 10, runs: 21 }));
}
