/** Opens the sample in a real editor, with the packaged extension in a profile of its own. */
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { installInCodeServer, startCodeServer, workbenchUrl } from "./editor/code-server";
import { installInDesktop, runDesktopCli } from "./editor/desktop";
import { createProfile } from "./editor/profile";
import { CACHE, onPath, ROOT } from "./editor/programs";
import { provideEditor } from "./editor/provide";
import { writeStarter } from "./editor/starter";

async function start(): Promise<void> {
  const editor = await provideEditor();
  const folder = join(CACHE, "start");
  const workspace = join(folder, "sample");
  const transcript = join(workspace, "coding", "synthetic-coding.transcript.jsonl");
  cpSync(join(ROOT, "media", "samples"), workspace, { recursive: true, force: false });
  const profile = createProfile(folder);
  const starter = writeStarter(folder, transcript);

  if (editor.kind === "desktop") {
    installInDesktop(editor.executable, profile);
    return runDesktopCli(editor.executable, [
      ...profile,
      `--extensionDevelopmentPath=${starter}`,
      workspace,
    ]);
  }

  const password = randomBytes(12).toString("base64url");
  const options = { prefix: editor.prefix, folder, profile, password };
  installInCodeServer(options);
  const url = workbenchUrl(await startCodeServer(options), workspace, {
    extensionDevelopmentPath: starter,
  });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit());
  console.log(`\nOpen ${url}\nPassword: ${password}\nPress Ctrl+C to stop.`);
  const opener =
    process.platform === "darwin"
      ? "open"
      : (process.env.DISPLAY ?? process.env.WAYLAND_DISPLAY) && onPath("xdg-open");
  if (opener) spawn(opener, [url], { stdio: "ignore", detached: true }).unref();
}

start().catch((error: unknown) => {
  console.error(error);
  process.exit(1);
});
