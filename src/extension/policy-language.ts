/**
 * Policy files are JSON with comments under a language of their own. That lets the manifest turn
 * Auto Save off for them alone, so that trying a slider never changes a file on disk.
 */
import { Disposable, extensions, workspace, type TextDocument } from "vscode";
import type { Problems } from "./problems";

const LANGUAGE = "context-policy";

/** Gives every open policy completion and squiggles, whether or not an inspector uses it. */
export function servePolicyLanguage(problems: Problems): Disposable {
  async function check(document: TextDocument): Promise<void> {
    if (document.languageId !== LANGUAGE) return;
    // VS Code's JSON support serves this language too, but starts by itself only for its own.
    void extensions.getExtension("vscode.json-language-features")?.activate();
    // Building the schema would delay the first rows of every transcript.
    const { conflictsInText } = await import("../policy/parse");
    if (document.isClosed) return;
    const text = document.getText();
    const found = conflictsInText(text).map(({ path, reason }) => ({
      path,
      message: reason,
      severity: "error" as const,
    }));
    problems.show(document, { uri: document.uri, text, problems: found });
  }

  for (const document of workspace.textDocuments) void check(document);
  return Disposable.from(
    workspace.onDidOpenTextDocument(check),
    workspace.onDidChangeTextDocument(({ document }) => check(document)),
    workspace.onDidCloseTextDocument((document) => problems.show(document, undefined)),
  );
}
