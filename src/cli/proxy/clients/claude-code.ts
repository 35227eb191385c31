import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { InputError } from "../../../base/error";
import { asObject, dig, omit, tryParseJson, type JsonObject } from "../../../base/json";
import { readText } from "../../../node/files";
import {
  addressIn,
  ENVIRONMENT,
  optionsIn,
  clientSettingsIn,
  valueIn,
  type Client,
  type Layer,
} from "./launch";
import { ANTHROPIC } from "./sdks";

const BASE = "ANTHROPIC_BASE_URL";
/** With any of these set, Claude Code signs its requests for one host, or uses another API. */
const CLOUDS = ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"];

const variablesIn = (settings: unknown) => asObject(dig(settings, "env")) ?? {};

export const claudeCode: Client = (args, routes) => {
  // Only the last `--settings` counts. It comes before the files, which come before the environment.
  const option = optionsIn(args, "--settings").at(-1);
  const given =
    asObject(option && (tryParseJson(option.value) ?? tryParseJson(readText(option.value)))) ?? {};
  const files = settingsFiles();
  const layers = [{ variables: variablesIn(given), file: "--settings" }, ...files, ENVIRONMENT];
  const cloud = CLOUDS.find((name) => /^(?:1|true|yes|on)$/i.test(String(valueIn(layers, name))));
  if (cloud)
    throw new InputError({ file: cloud }, "the proxy cannot stand in front of a cloud platform");

  const variables: Record<string, string> = {};
  const base = (variables[BASE] = routes.baseFor("anthropic", () => {
    const upstream = addressIn(layers, [BASE], ANTHROPIC, routes);
    // At any other address, some versions load every tool's definition, in case a gateway cannot defer them.
    if (upstream.origin === ANTHROPIC && !valueIn(layers, "ENABLE_TOOL_SEARCH"))
      variables.ENABLE_TOOL_SEARCH = "true";
    return upstream;
  }));
  if (!layers.some((layer) => layer !== ENVIRONMENT && BASE in layer.variables))
    return { args, variables };

  const own = movableVariables(given, files);
  const settings = ["--settings", JSON.stringify({ ...given, env: { [BASE]: base } })];
  return {
    args: [...args.slice(0, option?.from ?? 0), ...settings, ...args.slice(option?.to ?? 0)],
    variables: { ...own, ...variables },
  };
};

/** Claude Code's settings files, in their order of precedence. */
function settingsFiles(): Layer[] {
  const home = process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
  const files = [
    resolve(".claude/settings.local.json"),
    resolve(".claude/settings.json"),
    resolve(home, "settings.json"),
  ];
  return files.map((file) => ({
    variables: variablesIn(clientSettingsIn(file)),
    file,
    isProjects: file !== files.at(-1),
  }));
}

/** The user's own `--settings` often hold a key, which other users could read in our arguments. */
function movableVariables(given: JsonObject, files: readonly Layer[]): Record<string, string> {
  const entries = Object.entries(omit(variablesIn(given), [BASE]));
  for (const [name, value] of entries) {
    const rival = files.find(({ variables }) => name in variables && variables[name] !== value);
    if (rival?.file)
      throw new InputError(
        { file: rival.file, path: ["env", name] },
        "--settings sets this too. Behind the proxy, keep it in one of the two.",
      );
  }
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}
