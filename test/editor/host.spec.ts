import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "@playwright/test";
import { runTests } from "@vscode/test-electron";
import { buildSync } from "esbuild";
import { startCodeServer, workbenchUrl } from "../../scripts/editor/code-server";
import { DESKTOP_FLAGS } from "../../scripts/editor/desktop";
import { CACHE, ROOT } from "../../scripts/editor/programs";
import { provideEditor } from "../../scripts/editor/provide";
import { openBrowser, scratchFolder } from "./workbench";

/** The two paths mean the same to both launchers. */
const paths = { extensionDevelopmentPath: ROOT, extensionTestsPath: join(CACHE, "host-suite.js") };

async function runInCodeServer({ prefix }, { folder, workspace, profile }) {
  const server = await startCodeServer({ prefix, folder, profile, password: undefined });
  const { browser, page } = await openBrowser();
  try {
    let exit;
    const exited = new Promise((resolve) => (exit = resolve));
    await page.exposeFunction("codeAutomationExit", exit);
    await page.exposeFunction("codeAutomationLog", (level, args) => {
      // The workbench logs its own start-up as "info".
      if (level !== "info" || /extension host:/.test(args[0])) console.log(...args);
    });
    await page.goto(workbenchUrl(server, workspace, paths));
    return await exited;
  } finally {
    await browser.close().finally(server.stop);
  }
}

test("the extension-host suite passes", async () => {
  buildSync({
    entryPoints: [join(__dirname, "host-suite.ts")],
    outfile: paths.extensionTestsPath,
    format: "cjs",
  });
  const editor = await provideEditor();
  const scratch = scratchFolder();
  cpSync(join(ROOT, "media", "samples"), scratch.workspace, { recursive: true });
  try {
    const launchArgs = [scratch.workspace, ...scratch.profile, ...DESKTOP_FLAGS];
    const exitCode = await (editor.kind === "desktop"
      ? runTests({ ...paths, vscodeExecutablePath: editor.executable, launchArgs })
      : runInCodeServer(editor, scratch));
    expect(exitCode).toBe(0);
    expect(JSON.parse(readFileSync(join(scratch.workspace, "passed.json"), "utf8"))).not.toEqual(
      [],
    );
  } finally {
    scratch.remove();
  }
});
