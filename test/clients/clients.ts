/** The makers' own coding agents: how each is pointed at a provider, and where it leaves its log. */
import { readFileSync, writeFileSync } from "node:fs";
import { SUB_TASK } from "./provider";

export const KEY = "made-up-key-0123456789";
const TASK = "Read the notes one by one.";
const FOLLOW_UP = "Now read the last note.";

/** One call, two at once, and one whose output is too long to be sent whole. */
const reading = (shell) => [
  { calls: [shell("cat notes-1.txt")] },
  { calls: [shell("cat notes-2.txt"), shell("cat notes-3.txt")] },
  { calls: [shell("seq 1 40000")] },
];
const twoTurns = (shell) => [...reading(shell), {}, { calls: [shell("cat notes-4.txt")] }, {}];

const bash = (name) => (command) => [name, { command, description: "Read" }];
const exec = (cmd) => ["exec_command", { cmd }];

const hook = (hookEventName, additionalContext) => {
  const output = JSON.stringify({ hookSpecificOutput: { hookEventName, additionalContext } });
  return [{ hooks: [{ type: "command", command: `echo '${output}'` }] }];
};

const claudeCode = ({ model, isToldToCompact, withoutRequests } = {}) => ({
  npm: "@anthropic-ai/claude-code",
  version: "2.1.358",
  dialect: "anthropic",
  logsPrompt: true,
  // An older model is sent reminders within results, and we keep them apart.
  isReordered: model !== undefined,
  agents: 2,
  compacts: true,
  steps: [
    ...reading(bash("Bash")),
    { calls: [["Skill", { skill: "orders" }]] },
    { calls: [["Read", { file_path: "archive/old.txt" }]] },
    {
      calls: [["Agent", { description: "Count", prompt: SUB_TASK, run_in_background: false }]],
    },
    { inputTokens: isToldToCompact && 30_000 },
    {
      calls: [bash("Bash")("cat notes-4.txt")],
      inputTokens: isToldToCompact ? undefined : 990_000,
    },
    { calls: [bash("Bash")("cat notes-1.txt")] },
    {},
  ],
  subSteps: [{ calls: [bash("Bash")("cat notes-2.txt")] }, {}],
  async run({ url, write, start, find, program }) {
    write(".claude/settings.json", {
      permissions: { allow: ["Bash(cat:*)", "Bash(seq:*)", "Skill"] },
      hooks: {
        SessionStart: hook("SessionStart", "The build is green."),
        PostToolUse: hook("PostToolUse", "That call was audited."),
      },
    });
    write(
      ".claude/skills/orders/SKILL.md",
      "---\nname: orders\ndescription: How to review orders\n---\nNever approve an order twice.",
    );
    const claude = program("@anthropic-ai/claude-code-linux-x64/claude");
    const env = {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      ANTHROPIC_MODEL: model,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    };
    await start([claude, "-p", TASK], env);
    await start([claude, "--continue", "-p", isToldToCompact ? "/compact" : "/cost"], env);
    await start([claude, "--continue", "-p", FOLLOW_UP], env);
    const log = find(".claude/projects/*/*.jsonl");
    if (withoutRequests)
      for (const file of [log, find(".claude/projects/*/*/subagents/*.jsonl")])
        writeFileSync(file, readFileSync(file, "utf8").replace(/^\{"type":"api-request.*\n/gm, ""));
    return log;
  },
});

/** `run` takes the place to work in, and returns the path of the log. */
export const CLIENTS = {
  "Claude Code": claudeCode(),
  "Claude Code on an older model": claudeCode({
    model: "claude-sonnet-4-5",
    isToldToCompact: true,
  }),
  // Not every log has the requests themselves.
  "Claude Code without its requests": claudeCode({ withoutRequests: true }),

  Codex: {
    npm: "@openai/codex",
    version: "0.177.4",
    dialect: "responses",
    logsPrompt: true,
    compacts: true,
    steps: [
      ...reading(exec),
      // The complaint about this call quotes it, and so is too long to be sent whole.
      { calls: [["exec_command", { cmd: "true", tty: "naïve café ".repeat(6000) }]] },
      {},
      { calls: [exec("cat notes-4.txt")], inputTokens: 255_000 },
      { calls: [exec("cat notes-1.txt")] },
      {},
    ],
    async run({ url, write, start, find, program }) {
      write(
        ".codex/config.toml",
        `model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        [model_providers.scripted]
        name = "scripted"
        base_url = "${url}/v1"
        env_key = "KEY"`,
      );
      const codex = program("@openai/codex-linux-x64/vendor/*/bin/codex");
      await start([codex, "exec", TASK], { KEY });
      await start([codex, "exec", "resume", "--last", FOLLOW_UP], { KEY });
      return find(".codex/sessions/*/*/*/*.jsonl");
    },
  },

  "Gemini CLI": {
    npm: "@google/gemini-cli",
    version: "0.72.0",
    dialect: "gemini",
    steps: [...reading((command) => ["run_shell_command", { command }]), {}],
    async run({ url, write, start, find, program }) {
      write(".gemini/settings.json", {
        security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
        privacy: { usageStatisticsEnabled: false },
        tools: { allowed: ["run_shell_command(cat)", "run_shell_command(seq)"] },
      });
      await start([program(".bin/gemini"), "-m", "gemini-2.5-pro", "-p", TASK], {
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_API_KEY: KEY,
      });
      return find(".gemini/tmp/*/chats/*.jsonl");
    },
  },

  pi: {
    npm: "@mariozechner/pi-coding-agent",
    version: "0.73.1",
    dialect: "anthropic",
    steps: twoTurns(bash("bash")),
    async run({ url, write, start, find, program }) {
      write(".pi/agent/models.json", { providers: { anthropic: { baseUrl: url } } });
      const pi = [program(".bin/pi"), "--provider", "anthropic", "--model", "claude-sonnet-4-5"];
      const env = { PI_OFFLINE: "1", ANTHROPIC_API_KEY: KEY };
      await start([...pi, "-p", TASK], env);
      await start([...pi, "--continue", "-p", FOLLOW_UP], env);
      return find(".pi/agent/sessions/*/*.jsonl");
    },
  },

  opencode: {
    npm: "opencode-ai",
    version: "1.19.5",
    dialect: "anthropic",
    steps: twoTurns(bash("bash")),
    async run({ url, write, start, program }) {
      write(".config/opencode/opencode.json", {
        autoupdate: false,
        model: "anthropic/claude-sonnet-4-5",
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: KEY } } },
      });
      const opencode = (...args) =>
        start([program("opencode-linux-x64/bin/opencode"), "--pure", ...args], {
          OPENCODE_DISABLE_MODELS_FETCH: "1",
        });
      await opencode("run", TASK);
      await opencode("run", "--continue", FOLLOW_UP);
      const [id] = /ses_\w+/.exec(await opencode("session", "list"));
      return write("export.json", await opencode("export", id));
    },
  },
};
