import {
  Diagnostic,
  DiagnosticSeverity,
  languages,
  Range,
  type Disposable,
  type Uri,
} from "vscode";
import type { Finding } from "../analysis/finding";
import { locate } from "../base/locate";

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};

/** Shows findings about a policy file in Problems, for as long as their transcript is open. */
export class Problems implements Disposable {
  private readonly collection = languages.createDiagnosticCollection();

  constructor(private readonly transcriptName: string) {}

  show(findings: readonly Finding[], policy?: { uri: Uri; text: string }): void {
    this.collection.clear();
    if (!policy) return;
    const lines = policy.text.split("\n");
    const diagnostics = findings.flatMap(({ path, rule, severity, agent, cycle, message }) => {
      if (!path) return [];
      const { line = 1, column = 1 } = locate(policy.text, { file: "", path });
      const range = new Range(
        line - 1,
        column - 1,
        line - 1,
        lines[line - 1]?.trimEnd().length ?? column,
      );
      const text = `${message} (${this.transcriptName}, ${agent}, cycle ${cycle})`;
      return [
        Object.assign(new Diagnostic(range, text, SEVERITIES[severity]), {
          source: "Context Inspector",
          code: rule,
        }),
      ];
    });
    this.collection.set(policy.uri, diagnostics);
  }

  dispose(): void {
    this.collection.dispose();
  }
}
