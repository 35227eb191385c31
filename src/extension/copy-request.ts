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
  await env.clipboard.writeText(await worker.call("request", column, cycle, picked.dialect));
  window.setStatusBarMessage(`Copied the ${picked.label} request`, 4000);
}
