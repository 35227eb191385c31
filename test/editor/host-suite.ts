/** Runs inside the extension host, under either launcher. The workspace holds the sample. */
import assert from "node:assert/strict";
import * as vscode from "vscode";

const { commands, window, workspace } = vscode;
const file = (name) => vscode.Uri.joinPath(workspace.workspaceFolders[0].uri, name);
const extension = () => vscode.extensions.getExtension("context-inspector.context-inspector");
const state = () => extension().exports.activeState();
const activeInput = () => window.tabGroups.activeTabGroup.activeTab?.input;

async function until(probe) {
  for (const deadline = Date.now() + 30_000; Date.now() < deadline;) {
    const found = await probe();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  assert.fail(`Timed out waiting for ${probe}`);
}

async function writeFile(name, content) {
  await workspace.fs.writeFile(file(name), Buffer.from(content));
  return file(name);
}

const TESTS = {
  async "nothing loads until the extension is used"() {
    assert.equal(extension().isActive, false);
  },

  async "every declared command is registered"() {
    await extension().activate();
    const registered = await commands.getCommands();
    for (const { command } of extension().packageJSON.contributes.commands)
      assert.ok(registered.includes(command), command);
  },

  async "a transcript opens by default and is replayed under the policy beside it"() {
    await commands.executeCommand("vscode.open", file("synthetic-shop.transcript.json"));
    const { policy, preview } = await until(() => state()?.status === "ready" && state());
    assert.equal(policy.name, "synthetic-shop.context-policy.json");
    assert.deepEqual(
      preview.columns.map(({ name, window }) => [name, window.tokens]),
      [
        ["planner", 8000],
        ["tester", 20000],
      ],
    );
  },

  async "a policy changed on disk previews again"() {
    await writeFile("synthetic-shop.context-policy.json", '{ "window": 7000 }');
    await until(() => state().preview.columns[1].window.tokens === 7000);
  },

  async "a recording opens beside the views that were really sent"() {
    const recording = vscode.Uri.joinPath(
      extension().extensionUri,
      "test/fixtures/version-1.transcript.jsonl",
    );
    await commands.executeCommand("contextInspector.inspect", recording);
    const { preview } = await until(
      () => state()?.preview && state().transcript.format === "context-inspector" && state(),
    );
    assert.equal(
      preview.columns.find(({ name }) => name === "main as recorded").settings.strategy,
      "summary",
    );
  },

  async "other JSON opens as text, and in the inspector on command"() {
    await commands.executeCommand("vscode.open", await writeFile("other.json", '{ "name": "x" }'));
    await until(() => activeInput() instanceof vscode.TabInputText);
    await commands.executeCommand("contextInspector.inspect");
    const { message } = await until(() => state()?.status === "failed" && state());
    assert.match(message, /other\.json:1:1: unknown format/);
  },

  async "a policy file has completion and squiggles, and allows comments and trailing commas"() {
    const uri = await writeFile("new.context-policy.json", '// Mine.\n{\n  "windw": 1,\n  \n}');
    await window.showTextDocument(uri);
    await until(() =>
      vscode.languages.getDiagnostics(uri).some(({ message }) => message.includes("windw")),
    );
    assert.equal(vscode.languages.getDiagnostics(uri).length, 1);
    const { items } = await commands.executeCommand(
      "vscode.executeCompletionItemProvider",
      uri,
      new vscode.Position(3, 2),
    );
    assert.ok(items.some(({ label }) => label === "rolling"));
  },

  async "marks that are out of order get a squiggle, with no inspector"() {
    const uri = await writeFile("marks.context-policy.json", '{ "rolling": { "high": 0.5 } }');
    await window.showTextDocument(uri);
    const { message } = await until(() => vscode.languages.getDiagnostics(uri)[0]);
    assert.equal(message, "low (0.75) must not be above high (0.5)");
  },
};

export async function run() {
  for (const [name, test] of Object.entries(TESTS)) {
    await test();
    console.log(`passed in the extension host: ${name}`);
  }
  await writeFile("passed.json", JSON.stringify(Object.keys(TESTS)));
}
