import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { dig } from "../../../base/json";
import { warn } from "../../terminal";
import {
  addressIn,
  dotEnv,
  ENVIRONMENT,
  clientSettingsIn,
  valueIn,
  type Client,
  type Layer,
} from "./launch";
import { GEMINI } from "./sdks";

const CODE_ASSIST = "https://cloudcode-pa.googleapis.com";

/** Gemini CLI has a variable for each way of signing in: with a key, with Google, and to Vertex AI. */
export const geminiCli: Client = (args, routes) => {
  const home = process.env.GEMINI_CLI_HOME || homedir();
  const layers = [ENVIRONMENT, ...nearestDotEnv(home)];
  const valueOf = (name: string) => valueIn(layers, name);
  const route = (name: string, variable: string, usual: string) => ({
    [variable]: routes.baseFor(name, () => addressIn(layers, [variable], usual, routes)),
  });

  const hasChosen =
    [".", home].some((folder) => {
      const settings = clientSettingsIn(join(folder, ".gemini", "settings.json"));
      return dig(settings, "security", "auth", "selectedType");
    }) || ["GOOGLE_GENAI_USE_GCA", "GOOGLE_GENAI_USE_VERTEXAI"].some(valueOf);
  if (!hasChosen)
    warn(
      'note: Behind a proxy, Gemini CLI needs security.auth.selectedType in its settings, such as "gemini-api-key".',
    );
  const variables = {
    ...route("gemini", "GOOGLE_GEMINI_BASE_URL", GEMINI),
    ...route("code-assist", "CODE_ASSIST_ENDPOINT", CODE_ASSIST),
    ...route("vertex", "GOOGLE_VERTEX_BASE_URL", vertexAt(valueOf("GOOGLE_CLOUD_LOCATION"))),
  };
  return { args, variables };
};

function vertexAt(location: unknown): string {
  if (location === "us" || location === "eu")
    return `https://aiplatform.${location}.rep.googleapis.com`;
  const isRegion = typeof location === "string" && /^[a-z]+-[a-z]+\d+$/.test(location);
  return `https://${isRegion ? `${location}-` : ""}aiplatform.googleapis.com`;
}

/** Gemini CLI loads only the first `.env` that it finds, from here upwards and then at home. */
function nearestDotEnv(home: string): Layer[] {
  const folders = [process.cwd()];
  for (let at = process.cwd(); dirname(at) !== at;) folders.push((at = dirname(at)));
  for (const folder of [...folders, home]) {
    const file = [join(folder, ".gemini", ".env"), join(folder, ".env")].find(existsSync);
    if (file) return [dotEnv(file, folder !== home)];
  }
  return [];
}
