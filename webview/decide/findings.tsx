import { batch } from "@preact/signals";
import { kindsOf, type FindingKind } from "../../src/analysis/findings/kinds";
import { describeLoss } from "../../src/analysis/findings/lost";
import { isSameJson } from "../../src/base/json";
import { formatCount } from "../../src/base/wording";
import { Icon, Link } from "../controls";
import { MessageLinks } from "../message-links";
import { editColumn } from "../policy/draft";
import { showMessage } from "../state/frame";
import { columnNamed, focusColumn, focusedColumn, labelOf, ready } from "../state/inspector";
import { keptForRun } from "../state/kept";
import { tab } from "../state/layout";
import { review } from "../state/review";
import { goTo } from "../state/stepping";

const MOST_LOSSES_SHOWN = 100;
/** So few findings need no folding. */
const MOST_OPEN = 3;

/** By rule, the kinds that the user has opened or closed. */
const toggled = keptForRun<Record<string, boolean>>("findingKinds", {});

function showInViews(column: string, cycle: number, message?: number): void {
  batch(() => {
    focusColumn(column);
    goTo(cycle);
    tab.value = "Views";
    if (message) showMessage(message - 1);
  });
}

export function FindingsTab() {
  if (!review.value) return <p class="sheet muted">Looking…</p>;
  const { findings, comparisons, losses, policy } = review.value;
  // A fix for an earlier policy could undo what has been changed since.
  const isCurrent = isSameJson(policy, ready.value?.preview.policy);
  const { name = "" } = focusedColumn.value ?? {};
  const own = losses.find(({ column }) => column === name)?.losses ?? [];
  return (
    <div class="sheet">
      {findings.length === 0 && <p>Nothing is wrong with this policy on this run.</p>}
      {kindsOf(findings, comparisons).map((kind) => (
        <KindOfFinding
          key={kind.rule}
          kind={kind}
          isOpen={toggled.value[kind.rule] ?? findings.length <= MOST_OPEN}
          isCurrent={isCurrent}
        />
      ))}
      {own.length > 0 && (
        <section aria-label="Lost then needed">
          <h2>Lost then needed by {labelOf(name)}</h2>
          <p class="muted">
            Blind edits, and by a heuristic other values. The recorded agent did see this content,
            and might have managed without it.
          </p>
          {own.slice(0, MOST_LOSSES_SHOWN).map((loss, at) => (
            <div key={at}>
              <Link onClick={() => showInViews(name, loss.cycle, loss.neededIn)}>
                Cycle {formatCount(loss.cycle)}
              </Link>{" "}
              {describeLoss(loss)}, from{" "}
              <Link onClick={() => showInViews(name, loss.cycle, loss.lostFrom)}>
                message {formatCount(loss.lostFrom)}
              </Link>
            </div>
          ))}
          {own.length > MOST_LOSSES_SHOWN && (
            <p class="muted">and {formatCount(own.length - MOST_LOSSES_SHOWN)} more</p>
          )}
        </section>
      )}
    </div>
  );
}

function KindOfFinding({
  kind,
  isOpen,
  isCurrent,
}: {
  kind: FindingKind;
  isOpen: boolean;
  isCurrent: boolean;
}) {
  const { rule, severity, title, stake, findings } = kind;
  function toggle(event: Event): void {
    event.preventDefault();
    toggled.value = { ...toggled.value, [rule]: !isOpen };
  }
  return (
    <details class="finding-kind" open={isOpen}>
      <summary onClick={toggle}>
        <Icon name={isOpen ? "chevron-down" : "chevron-right"} />
        <Icon name={severity} /> {title} <span class="muted">{stake}</span>
      </summary>
      {findings.map(({ agent, cycle, message, fix }) => {
        const column = columnNamed(agent);
        return (
          <p key={agent + message} class="finding">
            <b>{labelOf(agent)}:</b>{" "}
            <MessageLinks text={message} onPick={(index) => showInViews(agent, cycle, index + 1)} />{" "}
            <Link onClick={() => showInViews(agent, cycle)}>Cycle {formatCount(cycle)}</Link>
            {fix && column && " · "}
            {fix && column && (
              <Link disabled={!isCurrent} onClick={() => editColumn(column, fix.edits)}>
                Preview: {fix.label}
              </Link>
            )}
          </p>
        );
      })}
    </details>
  );
}
