import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { jsonl } from "../support/claude-code";
import { reading, session, times } from "../support/spending";
import { seriousFaults } from "./axe";
import { HOSTILE, test } from "./fixtures";

const DAY_MS = 86_400_000;
/** A run that started at the present hour might pass midnight, and so be split between two days. */
const noonOf = (daysAgo) => new Date(Date.now() - daysAgo * DAY_MS).setHours(12);

test("the Overview sums up the user's logs, filters them, and leads to a cycle", async ({
  vscode,
}) => {
  test.slow();
  const { inspector: page, button, choose } = vscode;
  const folder = join(vscode.home, "projects", "overview");
  const line = (name) => page.getByRole("button", { name });
  const extent = page.getByText(/tokens in/);
  const write = (name, text) => writeFileSync(join(folder, `${name}.jsonl`), text);
  mkdirSync(folder, { recursive: true });
  const steps = [{}, {}, reading("/work/shop/big.ts", 20_000), ...times(6, { pause: 600 })];
  write("new", jsonl(session("new", steps, { start: noonOf(2), task: HOSTILE })));
  write("old", jsonl(session("old", [{}], { start: noonOf(20), project: "/work/depot" })));
  write("bad", "nonsense\n");

  try {
    await vscode.command("Show Overview of Spending");
    await expect(page.getByRole("heading", { name: /at list prices/ })).toBeVisible();
    await choose("Logs", "My agents' logs");
    await expect(page.getByText(/could not be read whole/)).toBeVisible();
    await expect(page.getByRole("progressbar")).toHaveCount(0);
    await choose("Project", "depot");
    await expect(extent).toContainText("1 run · 2 calls");
    await choose("Time", "Last 7 days");
    await expect(page.getByText("No calls match these filters.")).toBeVisible();
    await choose("Time", "All time");
    await choose("Project", "shop");
    await expect(extent).toContainText("1 run · 10 calls");

    await page
      .locator(".advice", { hasText: "cache for an hour" })
      .getByRole("button", { name: "Copy" })
      .click();
    await expect(button("Copied")).toBeVisible();
    expect(await vscode.page.evaluate("navigator.clipboard.readText()")).toBe(
      '{"promptCacheTtl":"1h"}',
    );

    await button("Export…").click();
    const exported = join(folder, "spending.md");
    await expect(vscode.quickInput).toHaveValue(/spending\.html$/);
    await vscode.quickInput.fill(exported);
    // The dialog takes no answer until it has listed the folder.
    await expect(async () => {
      if (await vscode.quickInput.isVisible())
        await vscode.quickInput.press("Enter", { timeout: 1000 });
      expect(readFileSync(exported, "utf8")).toContain("1 run · 10 calls");
    }).toPass({ timeout: 20_000 });

    await choose("Project", "All projects");
    await page.getByRole("tab", { name: "content" }).focus();
    for (const key of ["ArrowRight", "ArrowRight", "Tab", "Enter"])
      await vscode.page.keyboard.press(key);
    await expect(line(/^big\.ts/)).toHaveAttribute("aria-expanded", "true");
    await expect(page.locator(".run")).toContainText(HOSTILE);

    for (const [theme, kind] of [
      ["Light Modern", "vscode-light"],
      ["Dark Modern", "vscode-dark"],
    ]) {
      await vscode.command("Preferences: Color Theme");
      await (await vscode.offer(theme, theme)).click();
      await expect(page.locator("body")).toHaveAttribute("data-vscode-theme-kind", kind);
      expect.soft(await seriousFaults(vscode), theme).toEqual([]);
    }

    // The file is first carried by the fourth call.
    await page.locator(".run").press("Enter");
    await vscode.atCycle(4);
  } finally {
    rmSync(folder, { recursive: true });
  }
});
