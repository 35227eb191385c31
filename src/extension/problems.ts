import {
  Diagnostic,
  DiagnosticSeverity,
  languages,
  Range,
  type Disposable,
  type Uri,
} from "vscode";
import type { Finding } from "../analysis/findings/finding";
import type { JsonPath } from "../base/error";
import { locate } from "../base/locate";

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  info: DiagnosticSeverity.Information,
};

export interface PolicyProblem extends Pick<Finding, "severity" | "message"> {
  path: JsonPath;
  rule?: string;
}

export interface FileProblems {
  uri: Uri;
  text: string;
  problems: readonly PolicyProblem[];
}

/** What is wrong with policy files, as squiggles and in Problems. A problem that is reported twice shows once. */
export class Problems implements Disposable {
  private readonly collection = languages.createDiagnosticCollection();
  private readonly reports = new Map<object, { uri: Uri; diagnostics: Diagnostic[] }>();

  /** Replaces all that `reporter` has said. */
  show(reporter: object, report: FileProblems | undefined): void {
    const earlier = this.reports.get(reporter);
    this.reports.delete(reporter);
    if (report) {
      const diagnostics = report.problems.map((problem) => diagnosticOf(problem, report.text));
      this.reports.set(reporter, { uri: report.uri, diagnostics });
    }
    for (const uri of [earlier?.uri, report?.uri]) if (uri) this.publish(uri);
  }

  dispose(): void {
    this.collection.dispose();
  }

  private publish(uri: Uri): void {
    const all = [...this.reports.values()]
      .filter((report) => report.uri.toString() === uri.toString())
      .flatMap(({ diagnostics }) => diagnostics);
    const distinct = new Map(all.map((each) => [`${each.range.start.line} ${each.message}`, each]));
    this.collection.set(uri, [...distinct.values()]);
  }
}

function diagnosticOf({ path, severity, message, rule }: PolicyProblem, text: string): Diagnostic {
  const { line = 1, column = 1 } = locate(text, { file: "", path });
  const end = text.split("\n")[line - 1]?.trimEnd().length ?? column;
  const range = new Range(line - 1, column - 1, line - 1, end);
  return Object.assign(new Diagnostic(range, message, SEVERITIES[severity]), {
    source: "Context Inspector",
    code: rule,
  });
}
