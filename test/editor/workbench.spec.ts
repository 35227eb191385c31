import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { say, user } from "../support/chat";
import { SAMPLE } from "../support/cli";
import { seriousFaults } from "./axe";
import { test } from "./fixtures";
import { openWorkbench } from "./workbench";

const THEMES = {
  "Light Modern": "vscode-light",
  "Dark High Contrast": "vscode-high-contrast",
  "Light High Contrast": "vscode-high-contrast-light",
  "Dark Modern": "vscode-dark",
};

test("axe finds nothing serious on any tab, in any kind of theme", async ({ vscode }) => {
  test.slow();
  const { inspector } = vscode;
  await vscode.inspect("themes.transcript.json");
  await vscode.button("Previous burst or trim").click();
  await inspector.locator(".row:not(.fold) .cell.changed").first().click();
  for (const name of ["Trimming", "Protect", "Context editing"]) await vscode.unfold(name);
  // The chart's labels are edged with the colour behind them.
  await inspector.locator("canvas").evaluate(() => {
    const { strokeText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.strokeText = function (...args) {
      document.body.dataset.edge = this.strokeStyle;
      strokeText.apply(this, args);
    };
  });
  for (const [theme, kind] of Object.entries(THEMES)) {
    await vscode.command("Preferences: Color Theme");
    await (await vscode.offer(theme, theme)).click();
    await expect(inspector.locator("body")).toHaveAttribute("data-vscode-theme-kind", kind);
    await expect(inspector.locator("body")).toHaveAttribute(
      "data-edge",
      /light/.test(kind) ? /^#f/ : /^#[01]/,
    );
    for (const [tab, content] of [
      ["Findings", ".finding-kind"],
      ["Compare", "tbody"],
      ["Tools", ".rule-editor"],
      ["Views", ".detail"],
    ]) {
      await inspector.getByRole("tab", { name: tab }).click();
      await expect(inspector.locator(content).first()).toBeVisible();
      expect.soft(await seriousFaults(vscode), `${theme}, ${tab}`).toEqual([]);
    }
  }
  await vscode.openFile("broken.transcript.json");
  await expect(inspector.getByRole("alert")).toBeVisible();
  expect(await seriousFaults(vscode)).toEqual([]);
});

test("the keyboard alone reaches the rows, the timeline's zoom, the tabs and the policy", async ({
  vscode,
}) => {
  const { page, inspector } = vscode;
  const tabTo = async (locator) => {
    for (
      let presses = 0;
      presses < 60 && !(await locator.evaluate((element) => element.matches(":focus")));
      presses++
    )
      await page.keyboard.press("Tab");
    await expect(locator).toBeFocused();
  };
  await vscode.inspect("keyboard.transcript.json");
  await page.keyboard.press("ArrowLeft");
  await vscode.atCycle(149);
  await page.keyboard.press("+");
  await expect(vscode.button("Reset zoom")).toBeVisible();

  await tabTo(vscode.grid);
  await page.keyboard.press("ArrowUp");
  await expect(inspector.getByRole("region", { name: "Selected row" })).toBeVisible();
  await tabTo(inspector.getByRole("slider", { name: "Trim after" }));
  await page.keyboard.press("ArrowRight");
  await expect(vscode.head("tester")).toContainText("trim after 6");
  await inspector.getByRole("tab", { name: "Compare" }).press("Enter");
  await expect(inspector.getByRole("table")).toBeVisible();
});

test("the cycle, the columns and a draft survive a reload of the window", async ({ vscode }) => {
  const { page, inspector } = vscode;
  await vscode.inspect("reload.transcript.json");
  await vscode.type("Cycle", "42");
  await inspector.getByRole("slider", { name: "Trim after" }).fill("9");
  await vscode.button("Columns: 2 of 2").click();
  await vscode.choice("planner").click();
  await page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await expect(vscode.head("planner")).toHaveCount(0);

  // VS Code asks before it reloads, until it has backed up what is unsaved.
  await expect(page.locator(".tab.dirty")).toBeVisible();
  let outcome;
  const stay = (dialog) => dialog.dismiss().then(() => (outcome = "asked"));
  page.on("dialog", stay).once("load", () => (outcome = "reloaded"));
  while (outcome !== "reloaded") {
    outcome = undefined;
    await vscode.command("Developer: Reload Window");
    await expect.poll(() => outcome).toBeDefined();
  }
  page.off("dialog", stay);
  await expect(vscode.head("tester")).toContainText("trim after 9", { timeout: 60_000 });
  await vscode.atCycle(42);
  await expect(vscode.head("planner")).toHaveCount(0);
  await expect(inspector.getByText("Unsaved draft")).toBeVisible();
});

test("two transcripts side by side keep their own state, at half width and with eight agents", async ({
  vscode,
}) => {
  const { page } = vscode;
  const crowd = [user("go"), ...[..."abcdefgh"].map((name) => say(`${name} speaks`, name))];
  await vscode.inspectNew("crowd.transcript.json", JSON.stringify(crowd));
  await vscode.button("Columns: 3 of 8").click();
  await page.getByRole("checkbox", { name: "Toggle all checkboxes" }).click();
  await page.locator(".quick-input-widget").getByRole("button", { name: "OK" }).click();
  await expect(vscode.inspector.getByRole("meter")).toHaveCount(8);

  await vscode.command("View: New Editor Group to the Right");
  await vscode.openFile("open.transcript.json");
  const [left, right] = [0, 1].map((at) =>
    page.locator("iframe.webview:visible").nth(at).contentFrame().frameLocator("#active-frame"),
  );
  await right.getByRole("grid").press("Home");
  await expect(right.getByRole("grid")).toHaveAttribute("data-cycle", "1");
  await expect(left.getByRole("grid")).toHaveAttribute("data-cycle", "8");
  await expect(right.getByRole("complementary", { name: "Policy" })).toHaveCount(0);
  expect(
    await right
      .locator("#page")
      .evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth),
  ).toBe(0);
});

test("the walkthrough leads to the sample", async ({ vscode }) => {
  await vscode.command("Welcome: Open Walkthrough");
  await vscode.choice("Get Started with Context Inspector").click();
  await vscode.page.getByRole("button", { name: "Open the Sample" }).click();
  await expect(
    vscode.page.getByRole("tab", { name: "synthetic-coding.transcript.jsonl" }),
  ).toBeVisible();
});

test("it works in Restricted Mode, and its page asks for nothing but its own font", async () => {
  const trust = {
    "security.workspace.trust.enabled": true,
    "security.workspace.trust.startupPrompt": "never",
  };
  const workbench = await openWorkbench(
    (folder) => copyFileSync(SAMPLE, join(folder, "a.transcript.json")),
    trust,
  );
  try {
    const { page, inspector } = workbench;
    const asked = new Set();
    page.on("request", (request) => {
      const { pathname } = new URL(request.url());
      if (
        request.resourceType() !== "document" &&
        !request.serviceWorker() &&
        request.frame().parentFrame()?.parentFrame()
      )
        asked.add(pathname.replace(/.*context-inspector.*\/dist\/([a-z]+).*(\.\w+)$/, "$1$2"));
    });
    await expect(page.locator(".statusbar")).toContainText("Restricted Mode");
    await workbench.openFile("a.transcript.json");
    await inspector.getByRole("slider", { name: "Trim after" }).fill("9");
    await expect(inspector.getByRole("grid")).toContainText("trim after 9");
    expect([...asked]).toEqual(["codicon.ttf"]);
  } finally {
    await workbench.close();
  }
});
