import { describeLoss } from "../../src/analysis/lost";
import { formatCount } from "../../src/base/wording";
import { Icon, Link } from "../controls";
import { editColumn } from "../policy/draft";
import { selectMessage } from "../state/frame";
import { columns, focusColumn, focusedColumn, labelOf } from "../state/inspector";
import { review } from "../state/review";
import { goTo } from "../state/stepping";
import { tab } from "../state/tab";

const MOST_LOSSES_SHOWN = 100;

function visit(column: string, cycle: number, message?: number): void {
  focusColumn(column);
  goTo(cycle);
  tab.value = "Views";
  if (message) selectMessage(message - 1);
}

export function FindingsTab() {
  if (!review.value) return <p class="sheet muted">Looking…</p>;
  const { findings, losses } = review.value;
  const { name = "" } = focusedColumn.value ?? {};
  const own = losses.find(({ column }) => column === name)?.losses ?? [];
  return (
    <div class="sheet">
      {findings.length === 0 && <p>Nothing is wrong with this policy on this run.</p>}
      {findings.map(({ severity, agent, cycle, message, fix }) => {
        const column = columns.value.find(({ name }) => name === agent);
        return (
          <p key={agent + message} class={`finding ${severity}`}>
            <Icon name={severity} /> <b>{labelOf(agent)}:</b> {message}{" "}
            <Link onClick={() => visit(agent, cycle)}>Cycle {formatCount(cycle)}</Link>{" "}
            {fix && column && (
              <Link onClick={() => editColumn(column, fix.edits)}>Preview: {fix.label}</Link>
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
            A heuristic: the recorded agent did see this content, and might have managed without it.
          </p>
          {own.slice(0, MOST_LOSSES_SHOWN).map((loss) => (
            <div key={loss.cycle}>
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
