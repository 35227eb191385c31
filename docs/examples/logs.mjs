// The task, tool and policy that the examples share.
import { fileURLToPath } from "node:url";

export const policy = fileURLToPath(new URL("agent.context-policy.json", import.meta.url));
export const system = "You read logs a page at a time.";
export const task = "Find the first page on which a job fails.";

export const readLog = {
  name: "read_log",
  description: "Returns one page of the log.",
  parameters: { type: "object", properties: { page: { type: "integer" } }, required: ["page"] },
};

export function pageOfLog({ page }) {
  const status = page === 12 ? "failed" : "finished";
  return Array.from({ length: 20 }, (_, line) => `job ${page * 20 + line} ${status}`).join("\n");
}
