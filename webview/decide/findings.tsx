import { batch } from "@preact/signals";
import { describeLoss } from "../../src/analysis/findings/lost";
import { isSameJson } from "../../src/base/json";
import { formatCount } from "../../src/base/wording";
import { Icon, Link } from "../controls";
import { MessageLinks } from "../message-links";
import { editColumn } from "../policy/draft";
import { showMessage } from "../state/frame";
import { columnNamed, focusColumn, focusedColumn, labelOf, ready } from "../state/inspector";
import { review } from "../state/review";
import { goTo } from "../state/stepping";
import { tab } from "../state/tab";

const MOST_LOSSES_SHOWN = 100;

function visit(column: string, cycle: number, message?: number): void {
  batch(() => {
    focusColumn(column);
    goTo(cycle);
    tab.value = "Views";
    if (message) showMessage(message - 1);
  });
}

export function FindingsTab() {
  if (!review.value) return <p class="sheet muted">Looking…</p>;
  const { findings, losses, policy } = review.value;
  // A fix for an earlier policy could undo what has been changed since.
  const isCurrent = isSameJson(policy, ready.value?.preview.policy);
  const { name = "" } = focusedColumn.value ?? {};
  const own = losses.find(({ column }) => column === name)?.losses ?? [];
  return (
    <div class="sheet">
      {findings.length === 0 && <p>Nothing is wrong with this policy on this run.</p>}
      {findings.map(({ severity, agent, cycle, message, fix }) => {
        const column = columnNamed(agent);
        return (
          <p key={agent + message} class={`finding ${severity}`}>
            <Icon name={severity} /> <b>{labelOf(agent)}:</b>{" "}
            <MessageLinks text={message} onPick={(index) => visit(agent, cycle, index + 1)} />{" "}
            <Link onClick={() => visit(agent, cycle)}>Cycle {formatCount(cycle)}</Link>{" "}
            {fix && column && (
              <Link disabled={!isCurrent} onClick={() => editColumn(column, fix.edits)}>
                Preview: {fix.label}
              </Link>
            )}
          </p>
        );
      })}
      {findings.length > 0 && (
        <p class="muted">These costs are simulated, for the agent that each finding names.</p>
      )}
      {own.length > 0 && (
        <section aria-label="Lost then needed">
          <h2>Lost then needed by {labelOf(name)}</h2>
          <p class="muted">
            Blind edits, and by a heuristic other values. The recorded agent did see this content,
            and might have managed without it.
          </p>
          {own.slice(0, MOST_LOSSES_SHOWN).map((loss, at) => (
            <div key={at}>
              <Link onClick={() => visit(name, loss.cycle, loss.neededIn)}>
                Cycle {formatCount(loss.cycle)}
              </Link>{" "}
              {describeLoss(loss)}, from{" "}
              <Link onClick={() => visit(name, loss.cycle, loss.lostFrom)}>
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
