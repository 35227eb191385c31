import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "git.enabled": false,
  "security.workspace.trust.enabled": false,
  "telemetry.telemetryLevel": "off",
  "update.mode": "none",
};

/** Makes a profile apart from the user's own, and returns the arguments that select it. */
export function createProfile(folder: string, settings: object = {}): string[] {
  const userData = join(folder, "user-data");
  mkdirSync(join(userData, "User"), { recursive: true });
  writeFileSync(
    join(userData, "User", "settings.json"),
    JSON.stringify({ ...QUIET_SETTINGS, ...settings }, null, 2),
  );
  return [`--user-data-dir=${userData}`, `--extensions-dir=${join(folder, "extensions")}`];
}
