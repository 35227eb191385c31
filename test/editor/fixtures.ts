import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { say, user } from "../support/chat";
import { answer, compaction, jsonl, reply, text, typed, use } from "../support/claude-code";
import { SAMPLE, SAMPLE_POLICY } from "../support/cli";
import { openWorkbench } from "./workbench";

export const HOSTILE = '</script><img src=x onerror="document.title=1"><b>bold</b> <|endoftext|>';
const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** Each test has a copy of the sample and its policy, to change as it likes. */
const SAMPLE_COPIES = [
  "open",
  "step",
  "keys",
  "chart",
  "slide",
  "save",
  "type",
  "hide",
  "cost",
  "copy",
  "tools",
  "findings",
  "compare",
  "themes",
  "keyboard",
  "reload",
  "conflict",
  "typing",
  "rename",
  "target",
  "links",
  "faults",
];

function fillWorkspace(workspace) {
  const write = (name, content) => {
    mkdirSync(dirname(join(workspace, name)), { recursive: true });
    writeFileSync(join(workspace, name), content);
  };
  for (const name of SAMPLE_COPIES) {
    mkdirSync(join(workspace, name));
    copyFileSync(SAMPLE, join(workspace, name, `${name}.transcript.json`));
    copyFileSync(SAMPLE_POLICY, join(workspace, name, `${name}.context-policy.json`));
  }
  const picture = {
    type: "image",
    source: { type: "base64", media_type: "image/png", data: PIXEL },
  };
  const turns = Array.from({ length: 40 }, (_, at) => [
    user(`Question ${at}, ${"and so on ".repeat(30)}`),
    say(`Answer ${at}`),
  ]).flat();
  write("root.context-policy.json", '{ "window": 50000 }');
  write("logs/roomy.transcript.json", JSON.stringify(turns));
  write("summary/turns.transcript.json", JSON.stringify(turns.slice(0, 12)));
  write("summary/turns.context-policy.json", '{ "extends": "summary", "model": "gpt-4o" }');
  // A workspace must not be able to choose where a transcript is sent.
  const planted = {
    "contextInspector.summaries.endpoint": "http://127.0.0.1:9/planted",
    "contextInspector.summaries.model": "planted",
  };
  write(".vscode/settings.json", JSON.stringify(planted));
  write("logs/before.transcript.json", JSON.stringify(turns));
  // The policy that its test saves would apply to every other log in the same folder.
  write("preset/preset.transcript.json", JSON.stringify(turns));
  write("logs/hostile.transcript.jsonl", jsonl([user(HOSTILE), say("ok")]));
  write("logs/broken.transcript.json", '[\n  {"role": "user" "content": "hi"}\n]');
  const session = jsonl([
    typed("look at the chart"),
    reply("m1", [use("a")]),
    typed([answer("a", [text('{"chart":"sales"}'), picture])]),
    reply("m2", [text("It rises.")]),
    ...compaction("They looked at a chart."),
    typed("thanks"),
    reply("m3", [text("Welcome.")]),
  ]);
  write("session.jsonl", session);
  write("logs/compacted.transcript.jsonl", session);
}

/** Drops what is unsaved. The panel's last change may not have reached a tab yet, so it goes first. */
async function closeTabs({ page, command }) {
  for (const frame of page.frames()) {
    const draft = frame.getByText("Unsaved draft");
    if (!(await draft.isVisible().catch(() => false))) continue;
    await frame.getByRole("button", { name: "Revert", exact: true }).dispatchEvent("click");
    await expect(draft).toHaveCount(0);
  }
  await command("View: Close All Editor Groups");
  const dontSave = page.getByRole("button", { name: "Don't Save" });
  await expect(async () => {
    if (await dontSave.isVisible()) await dontSave.click();
    expect(await page.locator(".tabs-container .tab").count()).toBe(0);
  }).toPass();
}

export const test = base.extend({
  editor: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const workbench = await openWorkbench(fillWorkspace);
      await use(workbench);
      await workbench.close();
    },
    { scope: "worker", timeout: 180_000 },
  ],

  /** The editor, with helpers for the inspector in it. Its tabs are closed after each test. */
  vscode: async ({ editor }, use, testInfo) => {
    const { inspector, page } = editor;
    const grid = inspector.getByRole("grid");
    const unfold = async (name) => {
      const section = inspector.locator(".panel").getByRole("button", { name, exact: true });
      if ((await section.getAttribute("aria-expanded")) === "false") await section.click();
    };
    const type = async (label, value) => {
      const field = inspector.getByRole("textbox", { name: label, exact: true });
      await field.fill(value);
      await field.press("Enter");
    };
    await use({
      ...editor,
      unfold,
      type,
      protect: (text) => unfold("Protect").then(() => type("Containing", text)),
      outlook: inspector.getByRole("region", { name: "Outlook" }),
      row: (text) => inspector.getByRole("row").filter({ hasText: text }),
      grid,
      head: (name) =>
        inspector
          .getByRole("columnheader")
          .filter({ has: inspector.getByRole("button", { name, exact: true }) }),
      button: (name) => inspector.getByRole("button", { name, exact: true }),
      atCycle: (cycle) => expect(grid).toHaveAttribute("data-cycle", String(cycle)),
      async inspect(name) {
        await editor.openFile(name);
        // Rows show while tokens are counted, and gauges only once there is a preview.
        await expect(inspector.getByRole("meter").first()).toBeVisible();
      },
      /** Writes a file, and opens it without waiting for the editor to index it. */
      async inspectNew(name, content) {
        const file = join(editor.workspace, "logs", name);
        writeFileSync(file, content);
        await (await editor.offer(file, name)).click();
        return file;
      },
      async rename(from, to) {
        const explorer = page.getByRole("tree", { name: "Files Explorer" });
        await explorer.getByRole("treeitem", { name: from }).click({ button: "right" });
        await page.getByRole("menuitem", { name: "Rename..." }).click({ delay: 300 });
        await explorer.getByRole("textbox").fill(to);
        await explorer.getByRole("textbox").press("Enter");
      },
      async choose(label, option) {
        await inspector.getByRole("combobox", { name: label, exact: true }).click();
        await inspector.getByRole("option", { name: option, exact: true }).click();
      },
    });
    if (testInfo.status !== "passed")
      await page.screenshot({ path: testInfo.outputPath("failure.png") });
    await closeTabs(editor);
  },
});
