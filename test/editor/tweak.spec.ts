import { cpSync, readFileSync, writeFileSync } from "node:fs";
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
  await expect(vscode.head("tester")).toContainText("simulated");
  const before = await vscode.head("tester").innerText();

  const { x, y, width, height } = await inspector
    .getByRole("slider", { name: "Trim after" })
    .boundingBox();
  await page.mouse.move(x + width * 0.1, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width, y + height / 2, { steps: 20 });
  await expect(vscode.head("tester")).toContainText("trim after 50");
  await page.mouse.up();

  await expect(vscode.head("planner")).toContainText("no trimming");
  await vscode.atCycle(100);
  await expect(grid).toHaveJSProperty("scrollTop", 1000);
  // Auto Save is on, and would leave no tab unsaved.
  await expect(page.locator(".tab.dirty")).toContainText("slide.context-policy.json");
  expect(contentOf(vscode, "slide/slide.context-policy.json")).toBe(original);
  await vscode.button("Revert").click();
  await expect(vscode.head("tester")).toHaveText(before, { useInnerText: true });
});

test("Save writes the draft, keeps the file's comments and leaves the transcript alone", async ({
  vscode,
}) => {
  await vscode.inspect("save.transcript.json");
  await vscode.type("Window", "16k");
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

test("typing in the policy file previews, and a bad value leaves the rest at work", async ({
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
  await expect(page.locator(".squiggly-error")).toBeVisible();
  await vscode.button("Policy panel").click();
  await inspector.getByRole("slider", { name: "Trim after" }).fill("9");
  await expect(vscode.head("tester")).toContainText("trim after 9");
  await expect(page.locator(".view-lines")).toContainText('"afterCycles": 9');
  await vscode.button("Revert").click();
  await expect(vscode.head("tester")).toContainText("trim after 5");
  await expect(inspector.getByRole("alert")).toHaveCount(0);
});

test("a run that fits says so, and one click squeezes its window", async ({ vscode }) => {
  const { outlook } = vscode;
  await vscode.inspect("roomy.transcript.json");
  await expect(outlook).toContainText(/With nothing removed it fits, peaking at/);
  await vscode.button("Squeeze the window until it bursts").click();
  await expect(outlook).toContainText(/[3-9] bursts/);
});

test("a preset from the picker can be changed, and saved as a new file", async ({ vscode }) => {
  const { inspector } = vscode;
  await vscode.inspect("preset.transcript.json");
  await vscode.button("root.context-policy.json").click();
  await vscode.choice("as many recent turns as fit").click();
  await expect(vscode.head("main")).toContainText("Recent · no trimming");

  await vscode.unfold("History");
  await vscode.unfold("Trimming");
  await vscode.choose("Strategy", "First & Recent");
  await inspector.getByRole("checkbox", { name: "Trim old results" }).click();
  await vscode.protect("Answer 3");
  await expect(vscode.head("main")).toContainText("First & Recent · trim after 5");

  await vscode.button("Save…").click();
  await expect(vscode.quickInput).toHaveValue(/preset\.context-policy\.json$/);
  await vscode.page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await expect(vscode.button("preset.context-policy.json")).toBeVisible();
  expect(JSON.parse(contentOf(vscode, "preset/preset.context-policy.json"))).toEqual({
    version: 1,
    extends: "recent",
    strategy: "first-and-recent",
    trim: {},
    protect: [{ matching: "Answer 3" }],
  });
});

test("the cycle, a draft and what was switched off survive a hidden tab", async ({ vscode }) => {
  const trims = vscode.inspector.getByRole("checkbox", { name: "Trim old results" });
  await vscode.inspect("hide.transcript.json");
  await vscode.type("Cycle", "42");
  await vscode.type("Window", "9,000");
  await expect(vscode.head("tester")).toContainText("9k");
  await vscode.choose("Applies to", "All agents");
  await vscode.unfold("Trimming");
  await trims.click();
  await expect(vscode.head("tester")).toContainText("no trimming");
  await vscode.openFile("root.context-policy.json");
  await expect(vscode.page.locator(".view-lines")).toContainText("50000");
  await vscode.page.getByRole("tab", { name: "hide.transcript.json" }).click();
  await vscode.atCycle(42);
  await trims.click();
  await expect(vscode.head("tester")).toContainText("trim after 5");
  await vscode.button("Save").click();
  await expect
    .poll(() => contentOf(vscode, "hide/hide.context-policy.json"))
    .toBe(original.replace("20000", "9000"));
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
  await expect(inspector.locator("tr.chosen s")).toHaveCount(4);
  await inspector.getByRole("checkbox", { name: "$.products[*].description" }).click();
  await expect(inspector.getByRole("note")).toContainText(/\d\d% saved/);
  await inspector
    .locator("p", { hasText: "list_bugs is never called" })
    .getByRole("button")
    .click();
  await expect(inspector.getByText("list_bugs is never called")).toHaveCount(0);

  await vscode.button("Save").click();
  await expect(inspector.getByText("No changes")).toBeVisible();
  const { each } = parse(contentOf(vscode, "tools/tools.context-policy.json")).agents.tester.tools;
  expect(each).toMatchObject({
    click: { bind: { runId: { value: "run-0042" } } },
    list_bugs: { hide: true },
  });
  expect(each.click.select).toContain("$.products[*].sku");
  expect(each.click.select).not.toContain("$.products[*].description");
  await inspector.getByRole("tab", { name: "Views" }).click();
  await expect(inspector.locator(".cell.shaped").first()).toBeVisible();
});

test("a change outlives its inspector, and Save asks before it overwrites a newer file", async ({
  vscode,
}) => {
  const { page, inspector, workspace } = vscode;
  const path = "conflict/conflict.context-policy.json";
  const newer = original.replace('"protect": [', '"protect": [{ "tool": "click" }, ');
  await vscode.inspect("conflict.transcript.json");
  await vscode.protect("from the panel");
  await expect(inspector.getByText("Unsaved draft")).toBeVisible();
  await vscode.command("View: Close Editor");
  await expect(page.locator(".view-lines")).toContainText("from the panel");

  writeFileSync(join(workspace, path), newer);
  await vscode.inspect("conflict.transcript.json");
  await vscode.unfold("Protect");
  await expect(inspector.locator(".rule", { hasText: "from the panel" })).toBeVisible();
  await vscode.button("Save").click();
  await expect(page.locator(".notification-toast")).toContainText(
    "The content of the file is newer",
  );
  expect(contentOf(vscode, path)).toBe(newer);
  await vscode.button("Revert").click();
  await expect(inspector.getByText("No changes")).toBeVisible();
});

test("a policy outside the workspace that changed while closed is saved with both changes", async ({
  vscode,
}) => {
  const { inspector, home } = vscode;
  const [transcript, policy] = ["transcript", "context-policy"].map((kind) =>
    join(home, "away", `away.${kind}.json`),
  );
  cpSync(SAMPLE, transcript);
  const protect = async (text) => {
    await (await vscode.offer(transcript, "away.transcript.json")).click();
    await vscode.protect(text);
    await vscode.button("Save").click();
    await expect(inspector.getByText("No changes")).toBeVisible();
    await vscode.command("View: Close All Editor Groups");
    return parse(readFileSync(policy, "utf8")).protect.map(({ matching }) => matching);
  };
  writeFileSync(policy, "{}");
  expect(await protect("one")).toEqual(["one"]);
  writeFileSync(policy, '{ "protect": [{ "matching": "on disk" }] }');
  expect(await protect("two")).toEqual(["on disk", "two"]);
});

test("the key that saves takes what is still being typed", async ({ vscode }) => {
  await vscode.inspect("typing.transcript.json");
  const field = vscode.inspector.getByRole("textbox", { name: "Window", exact: true });
  await field.fill("15k");
  await field.press("ControlOrMeta+S");
  await expect
    .poll(() => contentOf(vscode, "typing/typing.context-policy.json"))
    .toBe(original.replace("20000", "15000"));
});

test("a draft goes with its policy when that is renamed, and Auto Save is never silent", async ({
  vscode,
}) => {
  const { page, inspector } = vscode;
  await vscode.inspect("rename.transcript.json");
  await vscode.type("Window", "9k");
  await expect(page.locator(".tab.dirty")).toBeVisible();
  await vscode.rename("rename.context-policy.json", "plain.jsonc");
  await expect(vscode.button("plain.jsonc")).toBeVisible();
  await expect(vscode.head("tester")).toContainText("9k");

  await vscode.type("Window", "7k");
  const warning = page.locator(".notification-toast", { hasText: "Auto Save wrote" });
  await warning.getByRole("button", { name: "Undo" }).click();
  await expect(vscode.head("tester")).toContainText("9k");
  await expect(inspector.getByText("No changes")).toBeVisible();
});

test("an action changes the column that it was made in, and leaves the panel's scope", async ({
  vscode,
}) => {
  const { inspector } = vscode;
  await vscode.inspect("target.transcript.json");
  await inspector.getByRole("searchbox").fill("PLAN:");
  for (const place of ["1 of", "2 of"]) {
    await inspector.getByRole("searchbox").press("Enter");
    await expect(inspector.locator(".search")).toContainText(place);
  }
  await inspector.getByRole("searchbox").clear();
  const reason = inspector.locator(".reason", { hasText: "planner:" });
  await expect(reason).toContainText("Rolled off");
  await reason.getByRole("button", { name: "Protect" }).click();
  await expect(reason).not.toContainText("Rolled off");
  await expect(inspector.locator(".reason", { hasText: "Stop protecting" })).toHaveCount(1);

  await vscode.button("Revert").click();
  await expect(inspector.getByText("No changes")).toBeVisible();
  await vscode.button("target.context-policy.json").click();
  await vscode.choice("Trims results after 5 cycles").click();
  await vscode.button("Squeeze the window until it bursts").click();
  await expect(vscode.outlook).toContainText(/[3-9] bursts/);
  await expect(inspector.getByRole("combobox", { name: "Applies to" })).toHaveJSProperty(
    "value",
    "",
  );
});

test("what only a transcript shows to be wrong with a policy is in Problems", async ({
  vscode,
}) => {
  const { page, inspector, workspace } = vscode;
  const faulty = original
    .replace('"tester"', '"testr"')
    .replace('"version": 1', '"reserve": 500000');
  writeFileSync(join(workspace, "faults/faults.context-policy.json"), faulty);
  await vscode.inspect("faults.transcript.json");
  await vscode.command("View: Focus Problems");
  await expect(page.locator(".markers-panel")).toContainText('Did you mean "tester"?');
  await expect(page.locator(".markers-panel")).toContainText("a reserve of 500000 leaves nothing");
  await vscode.command("View: Toggle Panel Visibility");
  await vscode.button("Dismiss").click();
  await vscode.button("Remove it").click();
  await expect(inspector.locator(".notice")).toHaveCount(0);
});

test("a preset's draft goes with its transcript when that is renamed", async ({ vscode }) => {
  await vscode.inspect("before.transcript.json");
  await vscode.button("root.context-policy.json").click();
  await vscode.choice("as many recent turns as fit").click();
  await expect(vscode.head("main")).toContainText("Recent · no trimming");
  await vscode.type("Window", "9k");
  await expect(vscode.inspector.getByText("Unsaved draft")).toBeVisible();
  await vscode.rename("before.transcript.json", "after.transcript.json");
  await expect(vscode.page.getByRole("tab", { name: "after.transcript.json" })).toBeVisible();
  await expect(vscode.inspector.getByRole("textbox", { name: "Window", exact: true })).toHaveValue(
    "9,000",
  );
});
