import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/**
 * Writes a one-line extension that inspects a file once the editor has started, and returns its
 * folder. A file named at start-up opens before extensions register, and so lands in the text editor.
 */
export function writeStarter(parent: string, transcript: string): string {
  const folder = join(parent, "starter");
  const manifest = {
    name: "starter",
    publisher: "context-inspector",
    version: "0.0.0",
    engines: { vscode: "^1.96.0" },
    main: "main.js",
    activationEvents: ["onStartupFinished"],
  };
  const main = `const { commands, Uri } = require("vscode");
exports.activate = () => commands.executeCommand("contextInspector.inspect", Uri.file(${JSON.stringify(transcript)}));
`;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify(manifest));
  writeFileSync(join(folder, "main.js"), main);
  return folder;
}
