/** How each client is launched. Addresses are only worked out here: nothing is started or sent. */
import { dirname, join } from "node:path";
import { afterEach, describe, expect, test, vi } from "vitest";
import { launchOf } from "../../src/cli/proxy/clients";
import { Routes } from "../../src/cli/proxy/routes";
import { scratch } from "../support/scratch";

const LOCAL = "http://127.0.0.1:4000";
const GATEWAY = "https://gateway.invalid/team";

afterEach(() => (vi.unstubAllEnvs(), vi.restoreAllMocks()));

/** `files` are in a new home, whose folder `project` is the current one. */
function launch(command, { env = {}, files = {}, upstream } = {}) {
  const home = dirname(scratch({ ".keep": "", ...files }));
  for (const name of Object.keys(process.env))
    if (/ANTHROPIC|CLAUDE|CODE|OPENAI|GOOGLE|GEMINI|TOOL_SEARCH|PROXY/i.test(name))
      vi.stubEnv(name, undefined);
  const homes = {
    CLAUDE_CONFIG_DIR: join(home, ".claude"),
    CODEX_HOME: home,
    GEMINI_CLI_HOME: home,
  };
  for (const [name, value] of Object.entries({ ...homes, ...env })) vi.stubEnv(name, value);
  vi.spyOn(process, "cwd").mockReturnValue(join(home, "project"));
  const routes = new Routes(LOCAL, upstream && new URL(upstream));
  const to = (address, headers = {}) => routes.resolve(address.slice(LOCAL.length), headers)?.href;
  return { ...launchOf(command, routes), to };
}

describe("Claude Code", () => {
  const settings = (base) => ({ env: { ANTHROPIC_BASE_URL: base } });

  test("goes to Anthropic, and keeps its tools deferred", () => {
    const { args, variables, to } = launch(["npx", "-y", "@anthropic-ai/claude-code@2", "-p"]);
    expect(args).toHaveLength(4);
    expect(variables.ENABLE_TOOL_SEARCH).toBe("true");
    expect(to(`${variables.ANTHROPIC_BASE_URL}/v1/messages?beta=true`)).toBe(
      "https://api.anthropic.com/v1/messages?beta=true",
    );
  });

  test("keeps a gateway from its settings, which outrank the environment", () => {
    const files = { ".claude/settings.json": settings(GATEWAY) };
    const { args, variables, to } = launch(["claude"], {
      files,
      env: settings("https://other.invalid").env,
    });
    expect(args).toEqual(["claude", "--settings", JSON.stringify(settings(`${LOCAL}/anthropic`))]);
    expect(variables.ENABLE_TOOL_SEARCH).toBeUndefined();
    expect(to(`${LOCAL}/anthropic/v1/messages`)).toBe(`${GATEWAY}/v1/messages`);
  });

  test("keeps the user's own --settings, with no key among the arguments", () => {
    const file = scratch({
      "s.json": { model: "m", env: { ANTHROPIC_BASE_URL: GATEWAY, ANTHROPIC_AUTH_TOKEN: "k" } },
    });
    const { args, variables } = launch(["claude", "-c", `--settings=${file}`, "hi"]);
    const merged = JSON.stringify({ model: "m", ...settings(`${LOCAL}/anthropic`) });
    expect(args).toEqual(["claude", "-c", "--settings", merged, "hi"]);
    expect(variables.ANTHROPIC_AUTH_TOKEN).toBe("k");
  });

  test("does not follow a project to another machine unless it is told to", () => {
    const files = { "project/.claude/settings.json": settings(GATEWAY) };
    expect(() => launch(["claude"], { files })).toThrow(
      "sends requests to https://gateway.invalid.",
    );
    expect(launch(["claude"], { files, upstream: GATEWAY }).args[2]).toContain(LOCAL);
  });

  test("is refused on a cloud platform", () => {
    expect(() => launch(["claude"], { env: { CLAUDE_CODE_USE_BEDROCK: "1" } })).toThrow("cloud");
  });
});

describe("Codex", () => {
  test("goes to the server of whichever login it uses", () => {
    const { args, to } = launch(["/opt/codex.exe", "exec"]);
    expect(args.slice(1, 3)).toEqual(["-c", `openai_base_url=${LOCAL}/codex`]);
    expect(to(`${LOCAL}/codex/responses`)).toBe("https://api.openai.com/v1/responses");
    expect(to(`${LOCAL}/codex/responses`, { "chatgpt-account-id": "a" })).toBe(
      "https://chatgpt.com/backend-api/codex/responses",
    );
  });

  test.each([
    [["-p", "work"]],
    [["exec", "-c", "model_provider=team"]],
    [['--config=model_provider="team"']],
  ])("keeps the provider that %j chooses", (own) => {
    const files = {
      "config.toml": `[model_providers.team]\nbase_url = "${GATEWAY}"`,
      "work.config.toml": 'model_provider = "team"',
    };
    const { args, to } = launch(["codex", ...own], { files });
    expect(args).toContain(`model_providers.team.base_url=${LOCAL}/codex`);
    expect(to(`${LOCAL}/codex/responses`)).toBe(`${GATEWAY}/responses`);
  });
});

test("Gemini CLI has a route for each way of signing in", () => {
  const files = {
    ".gemini/settings.json": { security: { auth: { selectedType: "oauth-personal" } } },
    ".gemini/.env": `GOOGLE_GEMINI_BASE_URL=${GATEWAY}\nGOOGLE_CLOUD_LOCATION=europe-west4`,
  };
  const { variables, to } = launch(["gemini"], { files });
  expect(Object.values(variables).map((base) => to(`${base}/x`))).toEqual([
    `${GATEWAY}/x`,
    "https://cloudcode-pa.googleapis.com/x",
    "https://europe-west4-aiplatform.googleapis.com/x",
  ]);
});

test("any other program gets the SDKs' variables, and reaches the proxy past a company's", () => {
  const env = {
    OPENAI_API_BASE: GATEWAY,
    GOOGLE_GEMINI_BASE_URL: `${LOCAL}/gemini`,
    HTTPS_PROXY: GATEWAY,
    NO_PROXY: "a",
  };
  const { variables, to } = launch(["python", "codex"], { env });
  for (const path of ["/messages", "/v1/messages"])
    expect(to(variables.ANTHROPIC_BASE_URL + path)).toBe("https://api.anthropic.com/v1/messages");
  for (const name of ["OPENAI_BASE_URL", "OPENAI_API_BASE"])
    expect(to(`${variables[name]}/responses`)).toBe(`${GATEWAY}/responses`);
  expect(to(`${variables.GOOGLE_GEMINI_BASE_URL}/x`)).toBe(
    "https://generativelanguage.googleapis.com/x",
  );
  expect(to(`${LOCAL}/v1/messages`)).toBeUndefined();
  expect(variables.NO_PROXY).toBe("a,127.0.0.1");
});
