/** The commands that put a request, or the way to use a policy, on the clipboard. */
import { env, window } from "vscode";
import type { Dialect } from "../transcript/transcript";
import { usesOf } from "./policy-uses";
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

/** `policy` is a file or a preset. The text is only copied: nothing is ever run. */
export async function copyPolicyUse(policy: string, format: string): Promise<void> {
  const items = usesOf(policy, format, env.shell).map((use) => ({
    ...use,
    label: use.agent,
    detail: use.text,
  }));
  const picked = await window.showQuickPick(items, {
    title: "Use this policy",
    placeHolder: "Choose your agent, to copy its command or line",
  });
  if (!picked) return;
  await env.clipboard.writeText(picked.text);
  void window.showInformationMessage(`Copied. ${picked.hint}`);
}
