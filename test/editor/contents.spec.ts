import { expect } from "@playwright/test";
import { codingLog } from "../../scripts/sample/coding";
import { call, result, say, user } from "../support/chat";
import { compaction, jsonl, typed } from "../support/claude-code";
import { seriousFaults } from "./axe";
import { HOSTILE, test } from "./fixtures";

async function openContents(vscode, name, content) {
  const { inspector } = vscode;
  await vscode.inspectNew(name, content);
  await inspector.getByRole("tab", { name: "Contents" }).click();
  const contents = inspector.locator(".contents");
  const settled = () => expect(contents).toHaveAttribute("aria-busy", "false");
  await settled();
  return { contents, settled, line: (hasText) => contents.locator(".line", { hasText }) };
}

const figureIn = async (cell) => Number((await cell.innerText()).replace(/[^\d.]/g, ""));

test("the contents follow the cycle, lead to rows and take offers, by keyboard", async ({
  vscode,
}) => {
  const { page, inspector } = vscode;
  // With a compaction of its own, the record stands beside the workspace's policy.
  const log = codingLog({ tasks: 2 }) + jsonl([...compaction("Both are done."), typed("Thanks.")]);
  const { contents, settled, line } = await openContents(vscode, "shop.transcript.jsonl", log);
  await vscode.button("Show main as recorded").click();
  await expect(contents.locator("tfoot")).toContainText(/\$[\d.]+from recorded usage/);
  expect(await seriousFaults(vscode)).toEqual([]);

  const server = line("backoffice");
  await server.locator(".name").focus();
  const last = Number(await contents.getAttribute("data-cycle"));
  await page.keyboard.press("ArrowLeft");
  await expect(contents).toHaveAttribute("data-cycle", String(last - 1));
  await settled();
  await expect(line("CLAUDE.md")).toContainText("protected");

  const total = contents.locator("tfoot .tokens");
  const [before, hidden] = [await figureIn(total), await figureIn(server.locator(".tokens"))];
  await page.keyboard.press("Tab");
  await expect(server.getByRole("button", { name: "Hide" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(server).toHaveCount(0);
  await expect(contents.getByRole("note")).toContainText("main (what-if)");
  await expect(contents.locator("tfoot")).toContainText("simulated");
  expect(before - (await figureIn(total))).toBeGreaterThan(hidden * 0.7);
  await expect(contents.locator(".name:focus")).toHaveCount(1);

  await line("Typed messages")
    .getByRole("button", { name: /^Items of/ })
    .press("Enter");
  await expect(contents.locator(".item")).toHaveCount(2);
  await page.keyboard.press("ArrowDown");
  const item = contents.locator(".item .name").first();
  await expect(item).toBeFocused();
  const [number] = /\d+/.exec(await item.innerText());
  await page.keyboard.press("Enter");
  await expect(inspector.locator("#selected-row").getByRole("rowheader")).toHaveText(number);

  await inspector.getByRole("tab", { name: "Contents" }).click();
  await vscode.button("Show main as recorded").click();
  await contents.locator('.tile[title^="MCP server backoffice"]').click();
  await expect(inspector.locator(".detail")).toContainText("Tool definitions");
  await inspector.getByRole("tab", { name: "Tools" }).click();
  await expect(inspector.locator("tbody tr", { hasText: "Read" })).toContainText(/\$\d/);
});

test("the contents keep a transcript's text as text, and rest behind another tab", async ({
  vscode,
}) => {
  const { page, inspector } = vscode;
  const messages = [
    user("go"),
    call("a", "<i>look</i>", JSON.stringify({ command: HOSTILE })),
    result("a", "seen ".repeat(200)),
    say("ok"),
  ];
  const { contents } = await openContents(vscode, "odd.transcript.json", JSON.stringify(messages));
  await expect(contents.locator(".line").first()).toContainText("<i>look</i> </script><img");
  await expect(contents.locator("img, i, script")).toHaveCount(0);

  await inspector.getByRole("tab", { name: "Views" }).click();
  const body = inspector.locator("body");
  await body.evaluate(() => {
    globalThis.answers = "";
    addEventListener("message", ({ data }) => (globalThis.answers += JSON.stringify(data)));
  });
  await page.keyboard.press("Home");
  await vscode.atCycle(1);
  const answers = () => body.evaluate(() => globalThis.answers);
  expect(await answers()).not.toContain("itemCount");
  await inspector.getByRole("tab", { name: "Contents" }).click();
  await expect.poll(answers).toContain("itemCount");
});
