import { expect } from "@playwright/test";
import { cli, SAMPLE, SAMPLE_POLICY } from "../support/cli";
import { test } from "./fixtures";

/** The editor must agree with the command line. */
function sampleCycles() {
  const { agents } = cli("replay", SAMPLE, "--policy", SAMPLE_POLICY, "--json").json();
  return agents
    .flatMap(({ name, cycles }) => cycles.map((cycle) => ({ ...cycle, name })))
    .sort((a, b) => a.cycle - b.cycle);
}

test("buttons step through cycles and bursts, and what changed stands out", async ({ vscode }) => {
  const { inspector } = vscode;
  const [first, second] = sampleCycles().filter(({ burst }) => burst);
  await vscode.inspect("step.transcript.json");
  for (const [button, cycle] of [
    ["Previous cycle", 149],
    ["First cycle", 1],
    ["Next cycle", 2],
    ["Next burst or trim", first.cycle],
    ["Next burst or trim", second.cycle],
    ["Previous burst or trim", first.cycle],
  ]) {
    await vscode.button(button).click();
    await vscode.atCycle(cycle);
  }
  await expect(inspector.getByRole("status")).toContainText(`${first.removed} messages rolled off`);
  await expect(vscode.head(first.name)).toContainText(first.tokens.toLocaleString("en-US"));
  await expect(inspector.locator(".legend b")).toHaveText(first.name);
  await expect(inspector.locator(".row:not(.fold) .rolled-off.changed").first()).toBeInViewport();
  await expect(inspector.locator(".cell.rolled-off.changed").first()).toContainText(
    `rolled off at cycle ${first.cycle}`,
  );

  await vscode.type("Cycle", "9");
  await inspector.locator(".cell.trimmed.changed").click();
  await expect(inspector.locator(".detail")).toContainText(
    "Sent whole in cycles 4 to 8. Trimmed from cycle 9 by trim.afterCycles = 5.",
  );
  await vscode.button("Open diff").click();
  await expect(vscode.page.locator(".monaco-diff-editor .editor.modified")).toContainText(
    "Tool call result was trimmed",
  );
});

test("keys and palette commands step too", async ({ vscode }) => {
  await vscode.inspect("keys.transcript.json");
  const firstBurst = sampleCycles().find(({ burst }) => burst).cycle;
  for (const [key, cycle] of [
    ["Home", 1],
    ["ArrowRight", 2],
    ["]", firstBurst],
    ["End", 150],
    ["ArrowLeft", 149],
  ]) {
    await vscode.grid.press(key);
    await vscode.atCycle(cycle);
  }
  await vscode.command("Context Inspector: Go to Cycle");
  await expect(vscode.page.locator(".quick-input-widget")).toContainText("A cycle from 1 to 150");
  await vscode.quickInput.fill("146");
  await vscode.quickInput.press("Enter");
  await vscode.atCycle(146);
  await vscode.command("Context Inspector: Next Cycle");
  await vscode.atCycle(147);
  await vscode.grid.press("Space");
  await vscode.atCycle(150);
  await expect(vscode.button("Play")).toBeVisible();
});

test("the timeline explains on hover, jumps on a click and zooms on a drag", async ({ vscode }) => {
  const { page, inspector } = vscode;
  await vscode.inspect("chart.transcript.json");
  const { x, y, width, height } = await inspector.locator(".u-over").boundingBox();
  const moveTo = (share) => page.mouse.move(x + width * share, y + height / 2, { steps: 4 });
  const hoveredCycle = async () =>
    Number(/Cycle (\d+)/.exec(await inspector.getByRole("tooltip").innerText())[1]);

  await moveTo(0.5);
  await expect(inspector.getByRole("tooltip")).toContainText("Tool results");
  const cycle = await hoveredCycle();
  await page.mouse.down();
  await page.mouse.up();
  await vscode.atCycle(cycle);

  await moveTo(0.7);
  await page.mouse.down();
  await moveTo(0.9);
  await page.mouse.up();
  await expect(vscode.button("Reset zoom")).toBeVisible();
  await moveTo(0.05);
  expect(await hoveredCycle()).toBeGreaterThan(100);
  await vscode.atCycle(cycle);

  await vscode.type("Cycle", "20");
  await expect(inspector.locator(".playhead")).toBeVisible();
  await page.mouse.dblclick(x + width / 4, y + height / 2);
  await expect(vscode.button("Reset zoom")).toHaveCount(0);
  await page.waitForTimeout(500);
  await vscode.atCycle(20);
});

test("each call shows its cost, and a cache miss leads to the first message that changed", async ({
  vscode,
}) => {
  const { inspector } = vscode;
  const { cost, cacheMiss } = sampleCycles()[8];
  await vscode.inspect("cost.transcript.json");
  await expect(inspector.getByRole("region", { name: "Result" })).toContainText(
    /\$[\d.]+ → \$[\d.]+ simulated/,
  );
  await vscode.type("Cycle", "9");
  await expect(vscode.head("tester")).toContainText(`$${cost.toFixed(3)} simulated`);
  await vscode.button(`Miss: message ${cacheMiss.message} was trimmed`).click();
  await expect(inspector.locator(".detail")).toContainText("Trimmed from cycle 9");
  await vscode.unfold("Model and window");
  await vscode.type("Model", "home-made");
  await expect(vscode.head("tester")).toContainText("price unknown");
});
