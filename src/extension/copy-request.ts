import { env, window } from "vscode";
import type { Dialect } from "../transcript/transcript";
import type { WorkerClient } from "./worker-client";

const FORMATS: Record<Dialect, string> = {
  openai: "OpenAI Chat",
  responses: "OpenAI Responses",
  anthropic: "Anthropic Messages",
  gemini: "Gemini",
  "ai-sdk": "AI SDK",
};

export async function copyRequest(
  worker: WorkerClient,
  column: string,
  cycle: number,
): Promise<void> {
  const items = Object.entries(FORMATS).map(([dialect, label]) => ({
    label,
    dialect: dialect as Dialect,
  }));
  const picked = await window.showQuickPick(items, {
    title: `Copy the view of ${column} at cycle ${cycle} as a request to`,
  });
  if (!picked) return;
  const query = { column, cycle, dialect: picked.dialect };
  let body = await worker.call("request", query);
  if (body.text === undefined) {
    const model = await askForModel(picked.label, body.unfitModel);
    if (model) body = await worker.call("request", { ...query, model });
  }
  if (body.text === undefined) return;
  await env.clipboard.writeText(body.text);
  window.setStatusBarMessage(`Copied the ${picked.label} request`, 4000);
}

async function askForModel(format: string, unfit: string | undefined): Promise<string | undefined> {
  const cause = unfit ? `${unfit} is not one of this provider's models` : "The log names no model";
  const answer = await window.showInputBox({
    title: `The model for the ${format} request`,
    prompt: `${cause}. Which should the request name?`,
    validateInput: (text) => (text.trim() ? undefined : "Type the name of a model."),
  });
  return answer?.trim();
}
