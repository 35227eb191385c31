import { formatCount } from "../../src/base/wording";
import type { Cell } from "../../src/inspector/protocol";
import { Icon } from "../controls";
import { FATES, SUBJECT_ICONS } from "../labels";

export function CellView({
  cell,
  column,
  icon: given,
}: {
  cell: Cell;
  column?: string;
  icon?: string;
}) {
  const { fate, category, subject, speaker, label, text, tokens, wasTokens, changed, matches } =
    cell;
  const icon = given ?? FATES[fate].icon ?? (subject && SUBJECT_ICONS[subject]);
  const isCode = fate !== "trimmed" && (subject === "call" || subject === "result");
  return (
    <div
      role="gridcell"
      class={`cell ${fate} ${changed ? "changed" : ""} ${matches ? "match" : ""}`}
      data-column={column}
      data-category={category}
      title={text && FATES[fate].name}
    >
      {icon && <Icon name={icon} />}
      <span class="gist">
        {speaker && <span class="speaker">{speaker}</span>}
        {label && <span class="label">{label}</span>}
        <span class={isCode ? "code" : undefined}>{text}</span>
      </span>
      {matches ? <mark>{matches > 1 ? `${formatCount(matches)} matches` : "match"}</mark> : null}
      {changed && <span class="badge">now</span>}
      {wasTokens !== undefined && <s class="tokens">{formatCount(wasTokens)}</s>}
      {tokens !== undefined && <span class="tokens">{formatCount(tokens)}</span>}
    </div>
  );
}
