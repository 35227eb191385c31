import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { parse } from "jsonc-parser";
import { SAMPLE, SAMPLE_POLICY } from "../support/cli";
import { test } from "./fixtures";

const original = readFileSync(SAMPLE_POLICY, "utf8");
const contentOf = ({ workspace }, path) => readFileSync(join(workspace, path), "utf8");

test("a slider previews as it moves, keeping the cycle and scroll position, until Revert", async ({
  vscode,
}) => {
  const { page, inspector, grid } = vscode;
  await vscode.inspect("slide.transcript.json");
  await vscode.type("Cycle", "100");
  await vscode.button("Fold long runs of like rows").click();
  await expect(grid).toHaveAttribute("aria-rowcount", /^2\d\d$/);
  await grid.evaluate((element) => element.scrollTo({ top: 1000 }));
  const before = await vscode.head("tester").innerText();

  const { x, y, width, height } = await inspector
    .getByRole("slider", { name: "After cycles" })
    .boundingBox();
  await page.mouse.move(x + width * 0.1, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width, y + height / 2, { steps: 20 });
  await expect(vscode.head("tester")).toContainText("trim after 50");
  await page.mouse.up();

  await expect(vscode.head("planner")).toContainText("no trimming");
  await vscode.atCycle(100);
  await expect(grid).toHaveJSProperty("scrollTop", 1000);
  expect(contentOf(vscode, "slide/slide.context-policy.json")).toBe(original);
  await vscode.button("Revert").click();
  await expect(vscode.head("tester")).toHaveText(before, { useInnerText: true });
});

test("Save writes the draft, keeps the file's comments and leaves the transcript alone", async ({
  vscode,
}) => {
  await vscode.inspect("save.transcript.json");
  await vscode.type("Tokens", "16k");
  await expect(vscode.inspector.getByText("Unsaved draft")).toBeVisible();
  await vscode.button("Save").click();
  await expect(vscode.inspector.getByText("No changes")).toBeVisible();
  await expect(vscode.head("tester")).toContainText("16k");
  expect(contentOf(vscode, "save/save.context-policy.json")).toBe(
    original.replace("20000", "16000"),
  );
  expect(contentOf(vscode, "save/save.transcript.json") === readFileSync(SAMPLE, "utf8")).toBe(
    true,
  );
});

test("typing in the policy file previews, and an invalid policy leaves the last preview", async ({
  vscode,
}) => {
  const { page, inspector } = vscode;
  await vscode.inspect("type.transcript.json");
  await vscode.button("Open the policy file").click();
  await page.locator(".view-lines").getByText("20000").dblclick();
  await page.keyboard.type("12000");
  await expect(vscode.head("tester")).toContainText("12k");

  await page.keyboard.type(".5");
  await expect(inspector.getByRole("alert")).toContainText(
    /type\.context-policy\.json:\d+:\d+: agents\.tester\.window: must be a whole number/,
  );
  await expect(vscode.head("tester")).toContainText("12k");
  await expect(page.locator(".squiggly-warning")).toBeVisible();
  await vscode.command("File: Revert File");
  await expect(vscode.head("tester")).toContainText("20k");
});

test("a run that fits says so, and one click squeezes its window", async ({ vscode }) => {
  const timeline = vscode.inspector.getByRole("region", { name: "Timeline" });
  await vscode.inspect("roomy.transcript.json");
  await expect(timeline).toContainText(/With nothing removed it fits, peaking at/);
  await vscode.button("Squeeze the window until it bursts").click();
  await expect(timeline).toContainText(/[3-9] bursts/);
});

test("a preset from the picker can be changed, and saved as a new file", async ({ vscode }) => {
  const { inspector } = vscode;
  await vscode.inspect("preset.transcript.json");
  await vscode.button("root.context-policy.json").click();
  await vscode.choice("as many recent turns as fit").click();
  await expect(vscode.head("main")).toContainText("Recent · no trimming");

  await inspector.getByRole("combobox", { name: "Strategy" }).click();
  await inspector.getByRole("option", { name: "First & Recent" }).click();
  await inspector.getByRole("checkbox", { name: "Trim old results" }).click();
  await vscode.type("Containing", "Answer 3");
  await expect(vscode.head("main")).toContainText("First & Recent · trim after 5");

  await vscode.button("Save…").click();
  await expect(vscode.quickInput).toHaveValue(/preset\.context-policy\.json$/);
  await vscode.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await expect(vscode.button("preset.context-policy.json")).toBeVisible();
  expect(JSON.parse(contentOf(vscode, "logs/preset.context-policy.json"))).toEqual({
    version: 1,
    extends: "recent",
    strategy: "first-and-recent",
    trim: {},
    protect: [{ matching: "Answer 3" }],
  });
});

test("the cycle and a draft survive a hidden tab", async ({ vscode }) => {
  await vscode.inspect("hide.transcript.json");
  await vscode.type("Cycle", "42");
  await vscode.type("Tokens", "9,000");
  await expect(vscode.head("tester")).toContainText("9k");
  await vscode.openFile("root.context-policy.json");
  await expect(vscode.page.locator(".view-lines")).toContainText("50000");
  await vscode.page.getByRole("tab", { name: "hide.transcript.json" }).click();
  await vscode.atCycle(42);
  await expect(vscode.head("tester")).toContainText("9k");
});

test("the Tools tab ranks tools, and its ticks write rules that show their saving", async ({
  vscode,
}) => {
  const { inspector } = vscode;
  await vscode.inspect("tools.transcript.json");
  await inspector.getByRole("tab", { name: "Tools" }).click();
  await expect(inspector.locator("tbody th").first()).toHaveText(/click|fill/);
  await vscode.button("click").click();
  await inspector.getByRole("checkbox", { name: "runId" }).click();
  await expect(inspector.locator("tr.chosen s")).toHaveCount(3);
  await inspector.getByRole("checkbox", { name: "$.products[*].description" }).click();
  await expect(inspector.getByRole("note")).toContainText(/\d\d% saved/);
  await inspector
    .locator("p", { hasText: "list_bugs is never called" })
    .getByRole("button")
    .click();
  await expect(inspector.getByText("list_bugs is never called")).toHaveCount(0);

  await vscode.button("Save").click();
  await expect(inspector.getByText("No changes")).toBeVisible();
  const { each } = parse(contentOf(vscode, "tools/tools.context-policy.json")).tools;
  expect(each).toMatchObject({
    click: { bind: { runId: { value: "run-0042" } } },
    list_bugs: { hide: true },
  });
  expect(each.click.select).toContain("$.products[*].sku");
  expect(each.click.select).not.toContain("$.products[*].description");
  await inspector.getByRole("tab", { name: "Views" }).click();
  await expect(inspector.locator(".cell.shaped").first()).toBeVisible();
});
