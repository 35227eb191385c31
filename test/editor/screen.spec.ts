import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { codingLog } from "../../scripts/sample/coding";
import { seriousFaults } from "./axe";
import { test } from "./fixtures";

/** Outside the workspace no policy file applies, so the default what-if stands beside the record. */
async function inspectCoding(vscode, name) {
  const file = join(vscode.home, `${name}.transcript.jsonl`);
  mkdirSync(vscode.home, { recursive: true });
  writeFileSync(file, codingLog());
  await (await vscode.offer(file, name)).click();
  await expect(vscode.inspector.locator(".saving")).toContainText("less");
}

test("a run opens on its main agent, with its cost and the policy's result, and steps to each trim", async ({
  vscode,
}) => {
  const { inspector, grid, page } = vscode;
  await inspectCoding(vscode, "result");
  await expect(inspector.locator(".heading")).toContainText(
    /Fix coupons.*shop · Claude Code.*2 sub-agents\$[\d.]+ recorded/,
  );
  await expect(inspector.getByRole("region", { name: "Result" })).toContainText(
    /−\d+% · \$[\d.]+ less.*0 of \d+ edits blind/,
  );
  await expect(inspector.locator(".legend b")).toHaveText("main as recorded");

  await grid.press("[");
  await expect(inspector.getByRole("status")).toContainText(
    /\d+ results trimmed, [\d.]+k → [\d.]+k/,
  );
  await expect(inspector.locator(".cell.trimmed.changed").first()).toBeInViewport();

  await vscode.type("Cycle", "22");
  await expect(inspector.getByRole("status")).toContainText("A call by Map the refunds code");
  await expect(vscode.row("sub-agent,").first()).toContainText("Map the refunds code");
  await vscode.button("Show its view").click();
  await expect(inspector.locator(".head-name")).toHaveText(Array(2).fill("Map the refunds code"));
  await inspector.getByRole("combobox", { name: "Agent" }).selectOption("main");
  await expect(inspector.locator(".head-name")).toHaveText(["main", "main"]);

  await grid.press("End");
  await vscode
    .row(/Edit totals\.ts.*\+\d−\d/)
    .last()
    .click();
  await expect(inspector.locator(".detail ins").first()).toContainText("+");
  expect(await seriousFaults(vscode)).toEqual([]);
  await inspector.locator(".detail-content").press("Escape");
  await expect(inspector.locator(".detail")).toHaveCount(0);
  await expect(grid).toBeFocused();
  await vscode.row("Edit totals.ts").last().click();
  await vscode.button("Open in editor").click();
  await expect(page.locator(".monaco-diff-editor .line-insert").first()).toBeVisible();
});

test("a laptop has room for the rows, and the panes resize by pointer and by key", async ({
  vscode,
}) => {
  const { inspector, grid, page } = vscode;
  const size = page.viewportSize();
  const rowsInSight = () =>
    grid.evaluate((grid) =>
      Math.floor(
        (grid.clientHeight - grid.querySelector(".heads").offsetHeight) /
          grid.querySelector(".rows .row").offsetHeight,
      ),
    );
  const heightOf = (name) =>
    inspector.getByRole("region", { name }).evaluate(({ offsetHeight }) => offsetHeight);
  await inspectCoding(vscode, "laptop");
  for (const [height, without, withDetails] of [
    [768, 12, 6],
    [650, 10, 4],
  ]) {
    await page.setViewportSize({ width: 1366, height });
    await expect.poll(() => grid.evaluate(() => innerHeight)).toBeLessThan(height);
    await grid.press("Escape");
    await expect.poll(rowsInSight).toBeGreaterThanOrEqual(without);
    await grid.press("ArrowUp");
    await expect(inspector.locator(".detail")).toBeInViewport({ ratio: 1 });
    expect(await rowsInSight()).toBeGreaterThanOrEqual(withDetails);
    await expect(vscode.button("Save…")).toBeInViewport({ ratio: 1 });
  }
  await page.setViewportSize(size);
  await expect.poll(() => grid.evaluate(() => innerHeight)).toBeGreaterThan(768);

  const [timeline, details] = [await heightOf("Timeline"), await heightOf("Selected row")];
  const { x, y } = await inspector
    .getByRole("separator", { name: "Resize the timeline" })
    .boundingBox();
  await page.mouse.move(x + 300, y + 2);
  await page.mouse.down();
  await page.mouse.move(x + 300, y + 52, { steps: 3 });
  await page.mouse.up();
  await expect.poll(() => heightOf("Timeline")).toBe(timeline + 50);
  await inspector.getByRole("separator", { name: "Resize the details" }).press("ArrowUp");
  await expect.poll(() => heightOf("Selected row")).toBe(details + 22);
  const rows = await rowsInSight();
  await vscode.button("Timeline").click();
  await expect.poll(rowsInSight).toBeGreaterThan(rows + 8);
});

test("fields take 1,200 and say what is wrong with abc, and context editing has controls", async ({
  vscode,
}) => {
  const { inspector } = vscode;
  await inspectCoding(vscode, "fields");
  await vscode.type("Cycle", "abc");
  await expect(inspector.getByRole("alert")).toContainText("“abc” is not a whole number");
  await vscode.type("Cycle", "1,200");
  await expect(inspector.getByRole("alert")).toContainText("The most is");
  await inspector.getByRole("textbox", { name: "Cycle" }).press("Escape");
  await expect(inspector.getByRole("alert")).toHaveCount(0);
  await vscode.type("Window", "120,000");
  await expect(vscode.head("main")).toContainText("120k");

  await vscode.unfold("Trimming");
  await inspector.getByRole("checkbox", { name: "Trim old results" }).click();
  await expect(inspector.locator(".saving")).toHaveText("No difference");
  await vscode.unfold("Context editing");
  await inspector.getByRole("checkbox", { name: "Clear results past a trigger" }).click();
  await vscode.type("Clear past", "30k");
  await expect(vscode.head("main")).toContainText("clear all but 3");
  await expect(vscode.outlook).toContainText(/\d+ results trimmed/);
});
