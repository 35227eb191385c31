/** A real VS Code with the packaged extension installed, under whichever launcher is at hand. */
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { _electron, chromium, expect } from "@playwright/test";
import { CHROMIUM_FLAGS, provideChromium } from "../../scripts/editor/chromium";
import {
  installInCodeServer,
  startCodeServer,
  workbenchUrl,
} from "../../scripts/editor/code-server";
import { DESKTOP_FLAGS, installInDesktop } from "../../scripts/editor/desktop";
import { createProfile } from "../../scripts/editor/profile";
import { provideEditor } from "../../scripts/editor/provide";

const VIEWPORT = { width: 1500, height: 950 };
/** A file that the inspector offers to open, and that starts no extension as text. */
const PROBE = "probe.traj";

export function scratchFolder(settings = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "context-inspector-")));
  const workspace = join(folder, "workspace");
  mkdirSync(workspace);
  const profile = createProfile(folder, {
    "workbench.colorTheme": "Default Dark Modern",
    "files.autoSave": "afterDelay",
    "files.autoSaveDelay": 100,
    "files.simpleDialog.enable": true,
    // VS Code gives a webview its focus back after a delay, which can close what opened meanwhile.
    "workbench.quickOpen.closeOnFocusLost": false,
    "window.dialogStyle": "custom",
    "window.menuStyle": "custom",
    ...settings,
  });
  return {
    folder,
    workspace,
    profile,
    remove: () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }),
  };
}

export async function openBrowser() {
  const browser = await chromium.launch({
    executablePath: provideChromium(),
    args: CHROMIUM_FLAGS,
  });
  return {
    browser,
    page: await browser.newPage({
      viewport: VIEWPORT,
      permissions: ["clipboard-read", "clipboard-write"],
    }),
  };
}

async function launch(editor, { folder, workspace, profile }) {
  if (editor.kind === "desktop") {
    installInDesktop(editor.executable, profile);
    const app = await _electron.launch({
      executablePath: editor.executable,
      args: [...profile, ...DESKTOP_FLAGS, workspace],
    });
    const page = await app.firstWindow();
    await page.setViewportSize(VIEWPORT);
    return { page, stop: () => app.close() };
  }
  const options = { prefix: editor.prefix, folder, profile, password: undefined };
  installInCodeServer(options);
  const server = await startCodeServer(options);
  const { browser, page } = await openBrowser();
  await page.goto(workbenchUrl(server, workspace));
  return { page, stop: () => browser.close().finally(server.stop) };
}

/** `prepare` fills the workspace folder before the editor opens it. */
export async function openWorkbench(prepare, settings = {}) {
  const scratch = scratchFolder(settings);
  // The editor must never be shown the logs of whoever runs the tests.
  const home = join(scratch.folder, "home");
  for (const name of [
    "CLAUDE_CONFIG_DIR",
    "CODEX_HOME",
    "GEMINI_CLI_HOME",
    "PI_CODING_AGENT_DIR",
    "COPILOT_HOME",
    "XDG_DATA_HOME",
  ])
    process.env[name] = home;
  writeFileSync(join(scratch.workspace, PROBE), "");
  prepare(scratch.workspace);
  const { page, stop } = await launch(await provideEditor(), scratch);

  const quickInput = page.locator(".quick-input-widget input");
  const choice = (text) =>
    page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first();

  /** Types into the palette until `text` is offered, which it may not be while extensions load. */
  async function offer(typed, text) {
    await expect(async () => {
      if (!(await quickInput.isVisible())) await page.keyboard.press("F1");
      await quickInput.fill("", { timeout: 1000 });
      await quickInput.fill(typed, { timeout: 1000 });
      await expect(choice(text)).toBeVisible({ timeout: 2000 });
    }).toPass({ timeout: 60_000 });
    return choice(text);
  }

  const workbench = {
    page,
    workspace: scratch.workspace,
    home,
    quickInput,
    choice,
    offer,
    /** The inspector's page, two frames down. */
    inspector: page.frameLocator("iframe.webview:visible").frameLocator("#active-frame"),
    command: async (title) => (await offer(`>${title}`, title)).click(),
    openFile: async (name) => (await offer(name, name)).click(),
    /**
     * On a busy machine VS Code offers our commands well before our editors, and a transcript
     * that is opened in between lands in the text editor.
     */
    async untilReady() {
      await workbench.openFile(PROBE);
      await expect(page.getByRole("tab", { name: PROBE })).toBeVisible();
      await expect(async () => {
        await page.keyboard.press("Escape");
        await workbench.command("View: Reopen Editor With...");
        await expect(choice("Context Inspector (any log)")).toBeVisible({ timeout: 2000 });
      }).toPass({ timeout: 60_000 });
      await page.keyboard.press("Escape");
      await workbench.command("View: Close All Editor Groups");
    },
    close: () => stop().finally(scratch.remove),
  };
  await workbench.untilReady();
  return workbench;
}
