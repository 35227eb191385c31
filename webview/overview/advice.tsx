import { useState } from "preact/hooks";
import {
  ADVICE_NOTE,
  ADVICE_TITLE,
  formatDollars,
  NO_ADVICE,
  shareOfTotal,
} from "../../src/analysis/reports/spending";
import type { Report } from "../../src/analysis/spending/report";
import { Link } from "../controls";
import { LineButton, Runs } from "./runs";
import { attempt, host, isExpanded } from "./state";

export function AdviceList({ report }: { report: Report }) {
  const [copied, setCopied] = useState<string>();
  const copy = (setting: string) =>
    attempt(host.call("copy", setting).then(() => setCopied(setting)));
  return (
    <section aria-label={ADVICE_TITLE}>
      <h2 class="heading">{ADVICE_TITLE}</h2>
      <p class="muted">{report.advice.length > 0 ? ADVICE_NOTE : NO_ADVICE}</p>
      <ul>
        {report.advice.map(({ text, saving, harm, setting, where }) => {
          const selector = { advice: text };
          return (
            <li key={text} class="advice">
              <LineButton selector={selector}>
                <span>{text}</span>
                <span class="saving">−{formatDollars(saving)}</span>
                <span class="muted">{shareOfTotal(saving, report)}</span>
              </LineButton>
              <p class="muted">Harm: {harm}</p>
              <p>
                <span class="muted">In {where}:</span> <code>{setting}</code>{" "}
                <Link onClick={() => copy(setting)}>{copied === setting ? "Copied" : "Copy"}</Link>
              </p>
              {isExpanded(selector) && <Runs selector={selector} />}
            </li>
          );
        })}
      </ul>
    </section>
  );
}
