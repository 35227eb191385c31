import { randomBytes } from "node:crypto";
import { join } from "node:path";
import envPaths from "env-paths";

/** Where this user's live calls are recorded, unless they name another folder. It may not exist yet. */
export const recordingsFolder = () =>
  join(envPaths("context-inspector", { suffix: "" }).data, "recordings");

/** A path that no other recording has. They sort by when they started. */
export function newRecordingIn(folder: string): string {
  const time = new Date().toISOString().replace(/[:.]/g, "-");
  return join(folder, `${time}-${randomBytes(4).toString("hex")}.transcript.jsonl`);
}
