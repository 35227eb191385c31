/** The rule that would shrink a line, with what it would do to the bill and to the agent. */
import type { Offer } from "../../src/analysis/contents/offers";
import { formatCost, formatCount, formatShort, plural } from "../../src/base/wording";
import type { ContentLine } from "../../src/inspector/contents-protocol";
import type { Column } from "../../src/inspector/protocol";
import { editableFor } from "../columns";
import { Icon, Link } from "../controls";
import { editColumn, isPreviewed } from "../policy/draft";
import { columns, focusColumn, labelOf } from "../state/inspector";

interface RemedyProps {
  line: ContentLine;
  column: Column;
  isAppraised: boolean;
}

const signed = (cost: number) => `${cost < 0 ? "−" : "+"}${formatCost(Math.abs(cost))}`;

function explain({ effect, tokens, extraCost, extraBlindEdits }: Offer, column: Column): string {
  return [
    effect,
    `In ${labelOf(column.name)}, this line would take ${plural(tokens, "token")}.`,
    extraCost !== null &&
      `The whole run would cost ${formatCost(Math.abs(extraCost))} ${extraCost < 0 ? "less" : "more"}, as simulated.`,
    extraBlindEdits > 0 && `${plural(extraBlindEdits, "more edit")} would be blind.`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function Remedy({ line, column, isAppraised }: RemedyProps) {
  const { offer, whatIfTokens = line.tokens, isProtected } = line;
  const editable = editableFor(column, columns.value) ?? column;

  function apply({ edits }: Offer): void {
    // An offer for an earlier policy or cycle might no longer shrink anything.
    if (isAppraised && isPreviewed.value) editColumn(editable, edits);
  }

  if (offer)
    return (
      <span title={explain(offer, editable)}>
        <Link onClick={() => apply(offer)}>{offer.label}</Link>{" "}
        {offer.extraCost !== null && <span class="muted">{signed(offer.extraCost)}</span>}{" "}
        {offer.extraBlindEdits > 0 && (
          <span
            class="over"
            role="img"
            aria-label={plural(offer.extraBlindEdits, "more blind edit")}
          >
            <Icon name="eye-closed" /> {formatCount(offer.extraBlindEdits)}
          </span>
        )}
      </span>
    );
  if (editable !== column && whatIfTokens < line.tokens / 2)
    return (
      <span class="already">
        <Link
          title={`The policy already shrinks this. Show ${labelOf(editable.name)}.`}
          onClick={() => focusColumn(editable.name)}
        >
          {whatIfTokens > 0 ? formatShort(whatIfTokens) : "Gone"} in the what-if
        </Link>
      </span>
    );
  return isProtected ? <span class="muted">protected</span> : null;
}
