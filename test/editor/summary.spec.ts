import { expect } from "@playwright/test";
import { cli, SAMPLE, SAMPLE_POLICY } from "../support/cli";
import { listen } from "../support/provider";
import { test } from "./fixtures";

test("on command, the user's own endpoint writes the summaries, with progress and cancel", async ({
  vscode,
}) => {
  const { page, inspector, quickInput, outlook } = vscode;
  const keys = [];
  const endpoint = await listen(async (_, { headers }) => {
    // The second request hangs, for the user to cancel.
    if (keys.push(headers.authorization) === 2) await new Promise(() => {});
    return [200, { choices: [{ message: { content: `Model text ${keys.length}.` } }] }];
  });
  const picker = page.locator(".quick-input-widget");
  try {
    await vscode.inspect("turns.transcript.json");
    await expect(outlook).toContainText("The summaries are extractive, not model-written.");
    await inspector.locator(".cell.summary").click();
    await expect(inspector.locator(".detail")).toContainText("Stands for messages 1–8.");

    await vscode.button("Have a model write them…").click();
    await expect(vscode.choice("Set up an OpenAI-compatible endpoint")).toBeVisible();
    await expect(picker).not.toContainText("planted");
    await vscode.choice("Set up an OpenAI-compatible endpoint").click();
    for (const [prompt, answer] of [
      ["base address", endpoint.url],
      ["model to ask", "gpt-4o-mini"],
      ["API key", "secret-key"],
    ]) {
      await expect(picker).toContainText(prompt);
      await quickInput.fill(answer);
      await quickInput.press("Enter");
    }
    await vscode.choice("gpt-4o-mini").click();
    const progress = page.locator(".notification-toast", { hasText: "Summarising main: cycle 4" });
    await expect.poll(() => keys.length).toBe(2);
    await progress.getByRole("button", { name: "Cancel" }).click();
    await expect(outlook).toContainText("3 of 4 summaries are extractive");

    // What was paid for outlives the tab, and setting up again keeps the key.
    await vscode.command("View: Close Editor");
    await vscode.inspect("turns.transcript.json");
    await expect(outlook).toContainText("3 of 4 summaries are extractive");
    await inspector.locator(".cell.summary").click();
    await vscode.command("Context Inspector: Set Up Summary Endpoint");
    for (const prompt of ["base address", "model to ask", "keep the stored one"]) {
      await expect(picker).toContainText(prompt);
      await quickInput.press("Enter");
    }
    await expect(picker).toBeHidden();

    await vscode.command("Context Inspector: Write Summaries with a Model");
    await vscode.choice("gpt-4o-mini").click();
    await expect(outlook).toContainText("A model wrote the summaries.");
    await expect(inspector.locator(".detail")).toContainText("Model text 5.");
    await vscode.button("Previous cycle").click();
    await expect(inspector.locator(".detail")).toContainText("Model text 4.");
    expect(keys).toEqual(Array(5).fill("Bearer secret-key"));
  } finally {
    endpoint.close();
  }
});

test("Copy as request gives what the command line prints", async ({ vscode }) => {
  const { page } = vscode;
  await vscode.inspect("copy.transcript.json");
  await vscode.type("Cycle", "100");
  await vscode.atCycle(100);
  await vscode.button("Copy as request: tester").click();
  await vscode.choice("Gemini").click();
  await expect(page.locator(".statusbar")).toContainText("Copied the Gemini request");
  const { stdout } = cli(
    "view",
    SAMPLE,
    "--policy",
    SAMPLE_POLICY,
    "--cycle",
    "100",
    "--as",
    "gemini",
  );
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(stdout);
});
