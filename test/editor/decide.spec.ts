import { expect } from "@playwright/test";
import { test } from "./fixtures";

test("search says who could see some text, and a compaction's omissions can be copied", async ({
  vscode,
}) => {
  const { page, inspector } = vscode;
  await vscode.inspect("compacted.transcript.jsonl");
  await inspector.getByRole("searchbox").fill("Look  at the chart");
  await expect(inspector.locator(".sighting")).toHaveText([
    /main \(what-if\): in view at cycle 3\. Visible in cycles 1–3/,
    /as recorded: not in view at cycle 3: at cycle 3 the run's own compaction/,
  ]);
  await inspector.getByRole("row").filter({ hasText: "They looked" }).click();
  await vscode.button("Copy for a prompt").click();
  await expect(inspector.locator(".detail")).toContainText("Copied");
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toBe("I said earlier:\n- look at the chart");
});

test("a finding leads to its cycle, shows in Problems, and its fix previews", async ({
  vscode,
}) => {
  const { page, inspector } = vscode;
  await vscode.inspect("findings.transcript.json");
  await vscode.type("Window", "4000");
  await vscode.protect("no such text");
  await inspector.getByRole("tab", { name: "Findings" }).click();
  // Only the last review has this kind. In the one before, the others may already be open.
  await inspector.getByText("A rule has no effect").click();
  await inspector.getByText("One result crowds the view").click();
  const dominant = inspector.locator(".finding", { hasText: "of the budget" });
  await dominant.getByRole("button", { name: /Preview: Cap results/ }).click();
  await expect(dominant).toHaveCount(0);

  const losses = inspector.getByRole("region", { name: "Lost then needed" });
  await losses
    .getByRole("button", { name: /^Cycle/ })
    .first()
    .click();
  await expect(inspector.locator(".row.now")).toContainText("can no longer see");
  await inspector.getByRole("tab", { name: "Findings" }).click();

  const idle = inspector.locator(".finding", { hasText: "matches nothing" });
  await idle.getByRole("button", { name: "Cycle 3" }).click();
  await vscode.atCycle(3);
  await vscode.command("View: Focus Problems");
  await expect(page.locator(".markers-panel")).toContainText("matches nothing");
  await vscode.command("View: Toggle Panel Visibility");
});

test("a what-if is compared side by side, and a tuned policy previews in one click", async ({
  vscode,
}) => {
  const { inspector } = vscode;
  await vscode.inspect("compare.transcript.json");
  await inspector.getByRole("tab", { name: "Compare" }).click();
  const costOf = (name) =>
    inspector
      .locator("tbody tr")
      .filter({ has: inspector.getByRole("button", { name, exact: true }) })
      .locator("td")
      .nth(3);
  await vscode.button("Duplicate tester as a what-if").click();
  await expect(costOf("tester, what if")).toHaveText(/\$/);
  const before = await costOf("tester").innerText();
  await vscode.type("Window", "9000");
  await expect(costOf("tester, what if")).not.toHaveText(before);
  await expect(costOf("tester")).toHaveText(before);

  await vscode.button("Find a better policy").click();
  await expect(inspector.getByRole("note")).toContainText("Best of 300", { timeout: 90_000 });
  await inspector
    .locator(".front g", { has: inspector.getByText("best", { exact: true }) })
    .locator("circle")
    .click();
  await expect
    .poll(async () => Number((await costOf("tester").innerText()).slice(1)))
    .toBeLessThan(Number(before.slice(1)));
  await inspector
    .locator(".front g", { has: inspector.getByText("before", { exact: true }) })
    .locator("circle")
    .click();
  await expect(costOf("tester")).toHaveText(before);

  await vscode.openFile("root.context-policy.json");
  await expect(vscode.page.locator(".view-lines")).toContainText("50000");
  await vscode.page.getByRole("tab", { name: "compare.transcript.json" }).click();
  await expect(inspector.getByRole("note")).toContainText("For all 2 agents");
});

test("a link or a match opens its fold, shows its column and scrolls to it", async ({ vscode }) => {
  const { page, inspector } = vscode;
  const selected = inspector.locator("#selected-row");
  await vscode.inspect("links.transcript.json");
  await inspector.getByRole("searchbox").fill("plan:");
  await expect(inspector.locator(".fold mark").first()).toBeVisible();
  await inspector.getByRole("searchbox").press("Enter");
  await expect(inspector.locator(".search")).toContainText(/1 of \d+/);
  await inspector.getByRole("searchbox").press("Shift+Enter");
  await expect(inspector.locator(".search")).toContainText(/(\d+) of \1/);
  await expect(selected).toBeInViewport();
  await expect(inspector.locator(".detail mark").first()).toHaveText("PLAN:");
  await inspector.getByRole("searchbox").fill("no such words");
  await expect(inspector.locator(".sighting").first()).toContainText("not in this log");

  await vscode.type("Window", "4000");
  await vscode.button("Columns: 2 of 2").click();
  await vscode.choice("tester").click();
  await page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await expect(vscode.head("tester")).toHaveCount(0);
  await inspector.getByRole("tab", { name: "Findings" }).click();
  const link = inspector
    .locator(".finding", { hasText: /tester:.*of the budget/ })
    .getByRole("button", { name: /^message/ })
    .last();
  const [number] = /\d+/.exec(await link.innerText());
  await link.click();
  await expect(vscode.head("tester")).toBeVisible();
  await expect(selected.getByRole("rowheader")).toHaveText(number);
  await expect(selected).toBeInViewport();
});
