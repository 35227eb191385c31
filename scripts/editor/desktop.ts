import { execFileSync } from "node:child_process";
import { resolveCliArgsFromVSCodeExecutablePath } from "@vscode/test-electron";
import { VSIX } from "./programs";

/** Electron will not start as root with its sandbox on. */
export const DESKTOP_FLAGS = [
  "--skip-welcome",
  "--skip-release-notes",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** Runs VS Code's command line, which returns once it has done what was asked. */
export function runDesktopCli(executable: string, args: string[]): void {
  const [cli = ""] = resolveCliArgsFromVSCodeExecutablePath(executable, {
    reuseMachineInstall: true,
  });
  // On Windows it is a batch file, which only a shell runs.
  const shell = process.platform === "win32";
  const quote = (word: string) => (shell ? `"${word}"` : word);
  execFileSync(quote(cli), [...args, ...DESKTOP_FLAGS].map(quote), { stdio: "inherit", shell });
}

export function installInDesktop(executable: string, profile: string[]): void {
  runDesktopCli(executable, [...profile, "--install-extension", VSIX, "--force"]);
}
