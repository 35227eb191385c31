// Takes the manual's pictures in a real editor, of synthetic logs. Package the extension first.
import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { require } from "tsx/cjs/api";

const { openWorkbench } = require("../test/editor/workbench.ts", import.meta.url);
const { codingLog } = require("./sample/coding.ts", import.meta.url);
const { agentFor, providerFor } = require("./sample/live.ts", import.meta.url);
const { seeded } = require("../src/base/random.ts", import.meta.url);

const FOLDER = "docs/images";
const SAMPLE = "coupons.transcript.jsonl";
const COMMAND = resolve("dist/cli.js");
const PROMPT = /^\$\s*$/;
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

/** An agent, and the address of a stand-in for its provider. */
function writeAgent(folder) {
  const log = join(folder, "agent.jsonl");
  writeFileSync(log, codingLog({ tasks: 2 }));
  const request = execFileSync(COMMAND, ["view", log, "--agent", "main", "--as", "anthropic"]);
  const conversation = JSON.parse(request);
  writeFileSync(join(folder, "agent.mjs"), agentFor(conversation));
  return providerFor(conversation);
}

/** Some logs, and a policy that trims too soon for what it expects. */
function writeGate(folder) {
  mkdirSync(join(folder, "logs"));
  for (const [seed, name] of ["coupons", "refunds"].entries())
    writeFileSync(join(folder, "logs", `${name}.jsonl`), codingLog({ seed, tasks: 1 }));
  const policy = { extends: "bursty", trim: { afterCycles: 1 }, expect: { maxBlindShare: 0.05 } };
  writeFileSync(join(folder, "team.context-policy.json"), JSON.stringify(policy, null, 2));
}

const workbench = await openWorkbench(
  (folder) => writeFileSync(join(folder, SAMPLE), codingLog()),
  {
    "breadcrumbs.enabled": false,
    "workbench.activityBar.location": "hidden",
    "terminal.integrated.gpuAcceleration": "off",
    "terminal.integrated.shellIntegration.enabled": false,
    "terminal.integrated.profiles.linux": { sh: { path: "sh" } },
    "terminal.integrated.defaultProfile.linux": "sh",
  },
);
const { page, inspector } = workbench;
const browser = await page.context().newCDPSession(page);
const grid = inspector.getByRole("grid");

/** WebP is a third of the size of PNG, and the pictures ship in the package. */
async function take(name, { area = "iframe.webview:visible", lessPixels = 0 } = {}) {
  await page.mouse.move(0, 0);
  for (const frame of page.frames()) await frame.evaluate("document.activeElement?.blur()");
  await page.waitForTimeout(1000);
  const clip = { ...(await page.locator(area).boundingBox()), scale: 1 };
  clip.height -= lessPixels;
  const { data } = await browser.send("Page.captureScreenshot", {
    format: "webp",
    quality: 80,
    clip,
  });
  writeFileSync(join(FOLDER, `${name}.webp`), data, "base64");
}

/** Runs a command line in the editor's terminal, and waits until that shows some text. */
async function run(line, shown) {
  await workbench.command("Terminal: Focus Terminal");
  await page.keyboard.type(`${line}\n`);
  await page.locator(".xterm-rows").getByText(shown).first().waitFor();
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

  const { workspace } = workbench;
  const programs = join(workbench.home, "bin");
  mkdirSync(programs);
  symlinkSync(COMMAND, join(programs, "context-inspector"));
  const variables = `PATH="${programs}${delimiter}$PATH" ANTHROPIC_BASE_URL=${await writeAgent(workspace)}`;
  await page.setViewportSize({ width: 1280, height: 860 });
  await workbench.command("View: Close All Editor Groups");
  await workbench.command("Terminal: Create New Terminal");
  await page.waitForTimeout(2000);
  await run(`export ${variables} PS1='$ '; clear`, PROMPT);
  await run(
    "context-inspector proxy --policy cache-aware --record runs -- node agent.mjs",
    "Recorded in",
  );
  await workbench.openFile(readdirSync(join(workspace, "runs"))[0]);
  await inspector.getByText("simulated").first().waitFor();
  await take("proxy", {
    area: ".split-view-view:has(.part.editor):has(.part.panel) >> nth=-1",
    lessPixels: 180,
  });

  writeGate(workspace);
  await workbench.command("View: Close All Editor Groups");
  await page.setViewportSize({ width: 1440, height: 860 });
  await run("clear", PROMPT);
  await run("context-inspector check logs/ --policy team.context-policy.json", "error");
  await take("check", { area: ".terminal-outer-container", lessPixels: 40 });
} finally {
  await workbench.close();
}
