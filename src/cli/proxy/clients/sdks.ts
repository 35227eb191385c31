/** Any program that uses the providers' SDKs, or a framework built on them. */
import { resolve } from "node:path";
import type { Routes } from "../routes";
import { addressIn, dotEnv, ENVIRONMENT, type Client } from "./launch";

export const ANTHROPIC = "https://api.anthropic.com";
export const OPENAI = "https://api.openai.com/v1";
export const GEMINI = "https://generativelanguage.googleapis.com";

export function sdkVariables(routes: Routes): Record<string, string> {
  // Programs that load a `.env` leave a variable that is already set as it is, which ours now is.
  const layers = [
    ENVIRONMENT,
    ...[".env.local", ".env"].map((name) => dotEnv(resolve(name), true)),
  ];
  const find =
    (usual: string, ...names: string[]) =>
    () =>
      addressIn(layers, names, routes) ?? new URL(usual);
  const variables = {
    // The AI SDK expects the version in this address, and Anthropic's own SDK adds it.
    ANTHROPIC_BASE_URL: routes.baseFor(
      "anthropic",
      find(`${ANTHROPIC}/v1`, "ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"),
    ),
    OPENAI_BASE_URL: routes.baseFor(
      "openai",
      find(OPENAI, "OPENAI_BASE_URL", "OPENAI_API_BASE"),
      "/v1",
    ),
    GOOGLE_GEMINI_BASE_URL: routes.baseFor("gemini", find(GEMINI, "GOOGLE_GEMINI_BASE_URL")),
  };
  // LangChain and LiteLLM also read these, and would go around the proxy by them.
  const others = [
    ["ANTHROPIC_API_URL", ANTHROPIC, ""],
    ["OPENAI_API_BASE", OPENAI, "/v1"],
  ] as const;
  const inUse = others
    .filter(([name]) => layers.some(({ variables }) => variables[name]))
    .map(
      ([name, usual, version]) =>
        [name, routes.baseFor(name.toLowerCase(), find(usual, name), version)] as const,
    );
  return { ...variables, ...Object.fromEntries(inUse) };
}

export const sdks: Client = (args, routes) => ({ args, variables: sdkVariables(routes) });
