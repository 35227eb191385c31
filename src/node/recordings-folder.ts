import { join } from "node:path";
import envPaths from "env-paths";

/** Where this user's live calls are recorded, unless they name another folder. It may not exist yet. */
export const recordingsFolder = () =>
  join(envPaths("context-inspector", { suffix: "" }).data, "recordings");
