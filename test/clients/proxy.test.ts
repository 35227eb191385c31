import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { jsonl } from "../support/claude-code";
import { cli, CLI } from "../support/cli";
import { replayedRequests } from "../support/replayed";
import { CLIENTS, KEY } from "./clients";
import { scriptedProvider } from "./provider";
import { workplace } from "./workplace";

const TRIMMED = "Tool call result was trimmed";
const TRIMMING = { extends: "bursty", trim: { afterCycles: 1, batch: 1 } };

/** Runs a client with `proxy --` before each of its commands, and returns what its provider got. */
async function throughProxy(name, client, optionsFor = () => []) {
  const place = workplace(`${name} through the proxy`);
  const provider = await scriptedProvider(client);
  onTestFinished(provider.close);
  const folder = dirname(place.write("recordings/.keep", ""));
  const proxy = [
    process.execPath,
    CLI,
    "proxy",
    "--record",
    folder,
    ...optionsFor(place, provider),
  ];
  const start = (command, variables) => place.start([...proxy, "--", ...command], variables);
  await client.run({ ...place, start, url: provider.url });
  place.write("requests.jsonl", jsonl(provider.requests));
  expect(provider.stepsLeft()).toBe(0);
  expect(place.errors()).toMatch(/\d calls? cost \$[^]*Recorded in/);
  expect(place.errors().match(/^note: (?!.* is not in the price data).*/gm)).toBeNull();

  const files = readdirSync(folder).flatMap((file) =>
    file === ".keep" ? [] : [join(folder, file)],
  );
  const bodies = provider.requests.map(({ body }) => body.request ?? body);
  const views = files.flatMap((file) => replayedRequests(file)).map((text) => JSON.parse(text));
  expect(views).toHaveLength(bodies.length);
  for (const body of bodies) expect(views).toContainEqual(body);
  for (const file of files) {
    expect(bodies).toContainEqual(cli("view", file, "--cycle", "1").json());
    expect(readFileSync(file, "utf8")).not.toContain(KEY);
  }
  return JSON.stringify(bodies);
}

// Each is set up for a gateway in its own way, which the proxy has to find.
test.each(["Claude Code", "Codex", "Gemini CLI"])("%s finishes under a policy", async (name) => {
  const policy = ({ write }) => ["--policy", write("policy.json", TRIMMING)];
  expect(await throughProxy(name, CLIENTS[name], policy)).toContain(TRIMMED);
});

const reading = (call) => [
  { calls: [call("cat notes-1.txt")] },
  { calls: [call("cat notes-2.txt")] },
  {},
];
const base64 = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

/** Made-up logins, which the scripted provider takes as it takes any. */
const SUBSCRIBERS = {
  "Claude Code": {
    steps: reading((command) => ["Bash", { command }]),
    async run({ url, write, start, program }) {
      write(".claude/settings.json", {
        permissions: { allow: ["Bash(cat:*)"] },
        env: { ANTHROPIC_BASE_URL: url, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
      });
      const claude = program("@anthropic-ai/claude-code-linux-x64/claude");
      await start([claude, "-p", "Read."], { CLAUDE_CODE_OAUTH_TOKEN: KEY });
    },
  },

  // With its own provider, it tries a WebSocket first and would compress its requests.
  Codex: {
    steps: reading((cmd) => ["exec_command", { cmd }]),
    async run({ url, write, start, program }) {
      const account = { chatgpt_plan_type: "plus", chatgpt_account_id: "made-up" };
      const token = `${base64({})}.${base64({ exp: 4e9, "https://api.openai.com/auth": account })}.${KEY}`;
      write(".codex/auth.json", {
        tokens: { id_token: token, access_token: token, refresh_token: KEY, account_id: "made-up" },
        last_refresh: new Date(),
      });
      write(".codex/config.toml", `chatgpt_base_url = "${url}"\nanalytics.enabled = false`);
      await start([program("@openai/codex-linux-x64/vendor/*/bin/codex"), "exec", "Read."]);
    },
  },

  "Gemini CLI": {
    steps: reading((command) => ["run_shell_command", { command }]),
    async run({ write, start, program }) {
      write(".gemini/settings.json", {
        security: { auth: { selectedType: "oauth-personal" }, folderTrust: { enabled: false } },
        privacy: { usageStatisticsEnabled: false },
        tools: { allowed: ["run_shell_command(cat)"] },
      });
      await start([program(".bin/gemini"), "-m", "gemini-2.5-pro", "-p", "Read."], {
        GOOGLE_GENAI_USE_GCA: "true",
        GOOGLE_CLOUD_ACCESS_TOKEN: KEY,
      });
    },
  },
};

test.each(Object.keys(SUBSCRIBERS))("%s finishes with a login and no policy", async (name) => {
  const upstream = (_, { url }) => ["--upstream", url];
  const sent = await throughProxy(`${name} with a login`, SUBSCRIBERS[name], upstream);
  expect(sent).toContain("order A-259 is waiting");
  expect(sent).not.toContain(TRIMMED);
});
