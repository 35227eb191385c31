/** Codex takes its address from its configuration alone, which `-c` overrides for one run. */
import { homedir } from "node:os";
import { join } from "node:path";
import { parse, TomlError } from "smol-toml";
import { InputError } from "../../../base/error";
import { asString, dig } from "../../../base/json";
import { parseAddress, type Upstream } from "../routes";
import { optionsIn, textIfThere, type Client } from "./launch";
import { OPENAI } from "./sdks";

const CHATGPT = "https://chatgpt.com/backend-api/codex";

/** A ChatGPT login has a server of its own, and says so in each request, so no stored login is read. */
const ownServer: Upstream = (headers) =>
  new URL("chatgpt-account-id" in headers ? CHATGPT : OPENAI);

export const codex: Client = (args, routes) => {
  if (args.includes("--oss"))
    throw new InputError(
      { file: "--oss" },
      "name the local server as a model provider with a base_url instead",
    );
  const overrides = optionsIn(args, "-c", "--config");
  const setting = settingsOf(
    overrides.map(({ value }) => value),
    optionsIn(args, "-p", "--profile").at(-1)?.value,
  );
  const provider = setting("model_provider") ?? "openai";
  const key = provider === "openai" ? "openai_base_url" : `model_providers.${provider}.base_url`;
  function findUpstream(): Upstream {
    const own = setting(key);
    if (own) return parseAddress(own, key);
    if (provider === "openai") return ownServer;
    throw new InputError({ file: key }, "Codex's configuration does not set this. Use --upstream.");
  }
  const base = routes.baseFor("codex", findUpstream, "/v1");

  // With a ChatGPT login it would compress with zstd, which Node 20 cannot read.
  const ours = ["-c", `${key}=${base}`, "-c", "features.enable_request_compression=false"];
  const at = overrides.at(-1)?.to ?? 0;
  return { args: [...args.slice(0, at), ...ours, ...args.slice(at)], variables: {} };
};

/** Looks up a dotted key as Codex does: in the overrides, the profile, the user's file and the machine's. */
function settingsOf(overrides: readonly string[], profile: string | undefined) {
  const home = process.env.CODEX_HOME || join(homedir(), ".codex");
  const files = [
    profile && join(home, `${profile}.config.toml`),
    join(home, "config.toml"),
    "/etc/codex/config.toml",
  ];
  const layers = [
    ...overrides.toReversed().map(readOverride),
    ...files.map((file) => file && readConfig(file)),
  ];
  return (key: string) =>
    layers.map((layer) => asString(dig(layer, ...key.split(".")))).find(Boolean);
}

/** A value that is not TOML is taken as text. */
function readOverride(text: string): unknown {
  try {
    return parse(text);
  } catch {
    const [key = "", ...value] = text.split("=");
    return key
      .trim()
      .split(".")
      .reduceRight<unknown>((inner, name) => ({ [name]: inner }), value.join("=").trim());
  }
}

function readConfig(file: string): unknown {
  try {
    return parse(textIfThere(file), { integersAsBigInt: "asNeeded" });
  } catch (error) {
    // The parser's message quotes the file, which may hold a key.
    throw error instanceof TomlError
      ? new InputError({ file, line: error.line }, "invalid TOML")
      : error;
  }
}
