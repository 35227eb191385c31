// Takes the manual's pictures in a real editor, of synthetic logs. Package the extension first.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { require } from "tsx/cjs/api";

const { openWorkbench } = require("../test/editor/workbench.ts", import.meta.url);
const { codingLog } = require("./sample/coding.ts", import.meta.url);
const { seeded } = require("../src/base/random.ts", import.meta.url);

const FOLDER = "docs/images";
const SAMPLE = "coupons.transcript.jsonl";
const DAY_MS = 86_400_000;
const TITLES = ["Fix coupons", "Rework refunds", "Itemise invoices", "Speed up checkout"];

/** A month of runs in three projects, where Claude Code would keep them. */
function writeMonth(home) {
  const { between, pick } = seeded(7);
  const folder = join(home, "projects", "month");
  mkdirSync(folder, { recursive: true });
  for (let seed = 1; seed <= 60; seed++) {
    const log = codingLog({
      seed,
      title: pick(TITLES),
      project: pick(["/work/shop", "/work/shop", "/work/depot", "/work/billing"]),
      model: pick(["claude-opus-4-5", "claude-sonnet-4-5"]),
      start: Date.now() - between(1, 28) * DAY_MS,
      tasks: between(1, 4),
    });
    writeFileSync(join(folder, `${seed}.jsonl`), log);
  }
}

const workbench = await openWorkbench(
  (folder) => writeFileSync(join(folder, SAMPLE), codingLog()),
  {
    "breadcrumbs.enabled": false,
    "workbench.activityBar.location": "hidden",
  },
);
const { page, inspector } = workbench;
const browser = await page.context().newCDPSession(page);
const grid = inspector.getByRole("grid");

/** WebP is a third of the size of PNG, and the pictures ship in the package. */
async function take(name) {
  await page.mouse.move(0, 0);
  await inspector.locator("body").evaluate((body) => body.ownerDocument.activeElement.blur());
  await page.waitForTimeout(1000);
  const clip = { ...(await page.locator("iframe.webview:visible").boundingBox()), scale: 1 };
  const { data } = await browser.send("Page.captureScreenshot", {
    format: "webp",
    quality: 80,
    clip,
  });
  writeFileSync(join(FOLDER, `${name}.webp`), data, "base64");
}

try {
  mkdirSync(FOLDER, { recursive: true });
  await page.setViewportSize({ width: 1280, height: 760 });
  await workbench.command("View: Toggle Primary Side Bar Visibility");
  await workbench.openFile(SAMPLE);
  await inspector.getByText("nothing lost").waitFor();
  await grid.press("[");
  await grid.press("[");
  await take("inspector");

  await inspector.getByRole("tab", { name: "Contents" }).click();
  await inspector.getByRole("button", { name: "Last cycle" }).click();
  await inspector.getByRole("button", { name: "Timeline" }).click();
  await inspector.getByRole("button", { name: "Policy panel" }).click();
  await page.setViewportSize({ width: 1280, height: 560 });
  await take("contents");

  await inspector.getByRole("tab", { name: "Views" }).click();
  await inspector.getByRole("row").filter({ hasText: "Edit totals.ts" }).last().click();
  for (let presses = 0; presses < 4; presses++)
    await inspector.getByRole("separator", { name: "Resize the details" }).press("ArrowUp");
  await take("details");

  writeMonth(workbench.home);
  await page.setViewportSize({ width: 1280, height: 600 });
  await workbench.command("View: Close All Editor Groups");
  await workbench.command("Show Overview of Spending");
  await inspector.getByRole("combobox", { name: "Logs", exact: true }).click();
  await inspector.getByRole("option", { name: "My agents' logs" }).click();
  await inspector.getByText("60 runs").waitFor({ timeout: 120_000 });
  await inspector.getByRole("progressbar").waitFor({ state: "detached", timeout: 120_000 });
  await take("overview");
} finally {
  await workbench.close();
}
