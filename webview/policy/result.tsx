/** What the policy would do to the whole run, against what happened. */
import { useState } from "preact/hooks";
import { sumOf } from "../../src/base/collections";
import { describeSummaries } from "../../src/analysis/reports/digest";
import { totalOf } from "../../src/base/cost";
import { formatCost, formatCount, formatShare, formatShort, plural } from "../../src/base/wording";
import type { Column } from "../../src/inspector/protocol";
import { isManaged } from "../../src/policy/strategies";
import { Icon, Link } from "../controls";
import { act, host, reportFailure } from "../host";
import { accountOf, agentAccounts } from "../state/books";
import { focusColumn, labelOf } from "../state/inspector";
import { tab } from "../state/layout";
import { review } from "../state/review";
import { describeTotals } from "../timeline/legend";
import { editColumn } from "./draft";

export function Result() {
  return (
    <section class="result" aria-label="Result">
      <Saving />
      <Harm />
    </section>
  );
}

/** Both sides are simulated, so that the simulation's own error is no saving. */
function Saving() {
  const accounts = agentAccounts.value;
  if (accounts.length === 0)
    return (
      <>
        <p class="saving muted">…</p>
        <p class="hint">&nbsp;</p>
      </>
    );
  const cost = totalOf(accounts.map(({ costs }) => costs.cost));
  const baseCost = totalOf(accounts.map(({ baseCost }) => baseCost));
  const isPriced = cost !== null && baseCost !== null;
  const [after, before, format] = isPriced
    ? [cost, baseCost, formatCost]
    : [
        sumOf(accounts, ({ tokensSent }) => tokensSent),
        sumOf(accounts, ({ baseTokensSent }) => baseTokensSent),
        formatShort,
      ];
  const share = Math.abs(after - before) / (before || 1);
  const [sign, word] = after < before ? ["−", "less"] : ["+", "more"];
  const isSame = share < 0.0005;
  const notes = [
    isPriced ? "simulated" : "tokens sent",
    accounts.length > 1 && "all agents",
    accounts.some(({ cacheIsBestCase }) => cacheIsBestCase) && "best case",
  ];
  return (
    <>
      <p class={`saving ${isSame ? "" : word}`}>
        {isSame
          ? "No difference"
          : `${share < 0.005 ? "" : `${sign}${formatShare(share)} · `}${format(Math.abs(after - before))} ${word}`}
      </p>
      <p
        class="hint clip"
        title={`The run as it happened, and then under this policy: ${notes.filter(Boolean).join(", ")}. A replay shows what would have been sent, not what the agent would then have done.`}
      >
        {format(before)} → {format(after)} {notes.filter(Boolean).join(", ")}
      </p>
    </>
  );
}

function Harm() {
  const names = agentAccounts.value.map(({ name }) => name);
  const agents = review.value?.comparisons.filter(({ name }) => names.includes(name)) ?? [];
  if (agents.length === 0) return <p class="harm muted">Looking for what it loses…</p>;
  const [edits = 0, blind = 0, lost = 0] = (["edits", "blindEdits", "lostThenNeeded"] as const).map(
    (key) => sumOf(agents, (figures) => figures[key]),
  );
  if (lost === 0)
    return (
      <p class="harm clip">
        <Icon name="pass" />{" "}
        {edits > 0
          ? `0 of ${plural(edits, "edit")} blind, nothing lost`
          : "Nothing lost then needed"}
      </p>
    );
  const showLosses = () => {
    const [worst] = agents.toSorted((a, b) => b.lostThenNeeded - a.lostThenNeeded);
    if (worst) focusColumn(worst.name);
    tab.value = "Findings";
  };
  const losses = [
    blind > 0 && `${formatCount(blind)} of ${plural(edits, "edit")} blind`,
    lost > blind && plural(lost - blind, "lost value"),
  ];
  return (
    <p class="harm clip">
      <Icon name="warning" />{" "}
      <Link
        title="Replies that rest on text which the agent could no longer see"
        onClick={showLosses}
      >
        {losses.filter(Boolean).join(", ")}
      </Link>
    </p>
  );
}

/** What the policy does to one column, and a way to see it at work if it never bursts. */
export function Outlook({ column }: { column: Column }) {
  const [tooShort, setTooShort] = useState<Column>();
  const { name, settings } = column;
  const account = accountOf(name);
  if (!account) return null;
  const { digest, fit, notice } = account;
  const canSqueeze = isManaged(settings) && digest.bursts + digest.overBudgetCycles === 0;

  const squeeze = async () => {
    const window = await host.call("squeeze", name);
    if (window) editColumn(column, [{ path: ["window"], value: window }]);
    else setTooShort(column);
  };

  return (
    <section class="outlook hint" aria-label="Outlook">
      <p>
        <b>{labelOf(name)}:</b> {describeTotals({ digest, settings })}. {fit} {notice}{" "}
        {tooShort === column
          ? "No window makes it burst: too little of it can roll off."
          : canSqueeze && (
              <Link onClick={() => void squeeze().catch(reportFailure)}>
                Squeeze the window until it bursts
              </Link>
            )}
      </p>
      {digest.summaries > 0 && (
        <p>
          {describeSummaries(digest)}{" "}
          {digest.extractiveSummaries > 0 && (
            <Link onClick={() => act("writeSummaries", name)}>Have a model write them…</Link>
          )}
        </p>
      )}
    </section>
  );
}
