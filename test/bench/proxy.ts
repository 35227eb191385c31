/** What recording and a policy add to a live call. The provider is a process that answers at once. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { counterFor } from "../../src/node/tokenizer";
import { startProxy } from "../support/proxy";
import { quantile } from "./timing";

const HISTORY_TOKENS = 100_000;
const POLICIES = [undefined, "cache-aware"];

const PROVIDER = `
let count = 0;
require("node:http").createServer((request, response) => request.resume().on("end", () => {
  const content = [{ type: "tool_use", id: "toolu_" + ++count, name: "read", input: { page: count } }];
  const usage = { input_tokens: Math.round(request.headers["content-length"] / 3), output_tokens: 20 };
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ id: "msg_" + count, type: "message", role: "assistant", content, stop_reason: "tool_use", usage }));
})).listen(0, "127.0.0.1", function () { console.log("http://127.0.0.1:" + this.address().port); });`;

let pages = 0;
const newPage = (page = ++pages) =>
  Array.from(
    { length: 30 },
    (_, line) => `job ${page}-${line} finished its "build" step in ${line} s`,
  ).join("\n");

const resultFor = ({ id }) => ({
  role: "user",
  content: [{ type: "tool_result", tool_use_id: id, content: newPage() }],
});

/** An agent with a history of its own, which grows by a reply and a result at each call. It gives the call's time. */
function conversation(send, url) {
  const messages = [{ role: "user", content: `Read the log from page ${pages} on.` }];
  const pageTokens = counterFor("o200k_base")(newPage());
  for (let tokens = 0; tokens < HISTORY_TOKENS; tokens += pageTokens) {
    const call = {
      type: "tool_use",
      id: `toolu_old${pages}`,
      name: "read",
      input: { page: pages },
    };
    messages.push({ role: "assistant", content: [call] }, resultFor(call));
  }
  const tools = [{ name: "read", input_schema: { type: "object" } }];
  return async () => {
    const body = JSON.stringify({ model: "claude-opus-4-6", max_tokens: 1000, tools, messages });
    const start = performance.now();
    const response = await send(`${url}/v1/messages`, { method: "POST", body });
    const { role, content } = await response.json();
    const time = performance.now() - start;
    messages.push({ role, content }, resultFor(content[0]));
    return time;
  };
}

/** The two take turns, so that both meet the same machine. A conversation's first call is apart. */
async function compare(name, send, url, upstream) {
  const [first, later] = [0, 1].map(() => ({ ours: [], direct: [] }));
  for (let round = 0; round < 10; round++) {
    const [ours, direct] = [conversation(send, url), conversation(fetch, upstream)];
    for (let call = 0; call <= 20; call++) {
      const times = call === 0 ? first : later;
      times.ours.push(await ours());
      times.direct.push(await direct());
    }
  }
  const added = ({ ours, direct }, share) =>
    (quantile(ours, share) - quantile(direct, share)).toFixed(1);
  console.log(
    `${name}: adds ${added(later, 0.5)} ms at the median, ${added(later, 0.95)} ms at the 95th percentile, ` +
      `${added(first, 0.5)} ms to a first call | direct: ${quantile(later.direct, 0.5).toFixed(1)} ms`,
  );
}

/** Calls a second, while 50 conversations each call again as soon as they are answered. */
async function crowd(url) {
  const agents = Array.from({ length: 50 }, () => conversation(fetch, url));
  await Promise.all(agents.map((next) => next()));
  const start = performance.now();
  await Promise.all(
    agents.map(async (next) => {
      for (let call = 0; call < 10; call++) await next();
    }),
  );
  return Math.round(500_000 / (performance.now() - start));
}

async function memoryOver({ url, pid }) {
  const megabytes = () =>
    Math.round(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1] * 1024e-6);
  const figures = [`${megabytes()} MB at the start`];
  for (let count = 1; count <= 1500; count++) {
    await conversation(fetch, url)();
    if (count % 500 === 0) figures.push(`${megabytes()} MB after ${count}`);
  }
  console.log(
    `Proxy under cache-aware, new conversations of 100,000 tokens: ${figures.join(", ")}`,
  );
}

export async function benchProxy() {
  const { contextFetch } = createRequire(resolve("package.json"))("./dist/index.js");
  const provider = spawn(process.execPath, ["-e", PROVIDER]);
  const upstream = String((await once(provider.stdout, "data"))[0]).trim();
  const record = mkdtempSync(join(tmpdir(), "context-inspector-"));
  async function withProxy(policy, work) {
    const proxy = await startProxy([
      "--upstream",
      upstream,
      "--record",
      record,
      ...(policy ? ["--policy", policy] : []),
    ]);
    await work(proxy).finally(async () => {
      const { stderr } = await proxy.stop();
      // A call that was passed on unread would make the figures meaningless.
      if (stderr.includes("note:")) console.log(stderr);
    });
  }
  try {
    for (const policy of POLICIES) {
      const name = `${policy ? `under ${policy}` : "recording"}, 100,000 tokens`;
      await compare(`contextFetch ${name}`, contextFetch({ policy, record }), upstream, upstream);
      await withProxy(policy, async ({ url }) => {
        await compare(`Proxy ${name}`, fetch, url, upstream);
        console.log(
          `Proxy ${name}, 50 at once: ${await crowd(url)} calls a second | direct: ${await crowd(upstream)}`,
        );
      });
    }
    if (process.platform === "linux") await withProxy("cache-aware", memoryOver);
  } finally {
    provider.kill();
    rmSync(record, { recursive: true });
  }
}
