/** Any program that uses the providers' SDKs, or a framework built on them. */
import { resolve } from "node:path";
import type { Routes } from "../routes";
import { addressIn, dotEnv, ENVIRONMENT, valueIn, type Client, type Layer } from "./launch";

export const ANTHROPIC = "https://api.anthropic.com";
export const OPENAI = "https://api.openai.com/v1";
export const GEMINI = "https://generativelanguage.googleapis.com";

/** LangChain and LiteLLM also read a second name, and would go around the proxy by it. */
const PROVIDERS = [
  // The AI SDK expects the version in this address, and Anthropic's own SDK adds it.
  {
    route: "anthropic",
    usual: `${ANTHROPIC}/v1`,
    names: ["ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL"],
  },
  { route: "openai", usual: OPENAI, names: ["OPENAI_BASE_URL", "OPENAI_API_BASE"], version: "/v1" },
  { route: "gemini", usual: GEMINI, names: ["GOOGLE_GEMINI_BASE_URL"] },
];

export function sdkVariables(routes: Routes, layers: readonly Layer[]): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const { route, usual, names, version } of PROVIDERS)
    for (const name of names.filter((each, at) => at === 0 || valueIn(layers, each))) {
      const find = () => addressIn(layers, [name, ...names], usual, routes);
      variables[name] = routes.baseFor(route, find, version);
    }
  return variables;
}

export const sdks: Client = (args, routes) => {
  // A program that loads a `.env` keeps any variable that is already set, as ours will be.
  const files = [".env.local", ".env"].map((name) => dotEnv(resolve(name), true));
  return { args, variables: sdkVariables(routes, [ENVIRONMENT, ...files]) };
};
