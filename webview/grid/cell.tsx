import { formatCount } from "../../src/base/wording";
import type { Cell } from "../../src/inspector/protocol";
import { Icon } from "../controls";
import { FATES, isQuiet } from "../labels";

interface CellProps {
  cell: Cell;
  column?: string;
  /** It goes before the text. A fate's own goes after, so that texts line up. */
  icon?: string;
}

export function CellView({ cell, column, icon }: CellProps) {
  const { fate, category, subject, speaker, label, text, aside, edit, failed } = cell;
  const { tokens, wasTokens, changed, matches } = cell;
  const { name: fateName, icon: fateIcon } = FATES[fate];
  const isResult = subject === "result" || subject === "rewrite";
  const words = [speaker && `${speaker}:`, label, text, aside].filter(Boolean).join(" ");
  const marks = [
    changed && "changed",
    matches && "match",
    failed && "failed",
    isQuiet(subject) && "quiet",
  ];
  return (
    <div
      role="gridcell"
      class={["cell", fate, ...marks].filter(Boolean).join(" ")}
      data-column={column}
      data-category={category}
      title={fate === "kept" || !words ? words : `${words}\n(${fateName})`}
    >
      {(icon ?? isResult) && <Icon name={icon ?? "indent"} />}
      {speaker && <span class="speaker">{speaker}</span>}
      <span class="gist">
        {label && fate !== "trimmed" && <span class="label">{label} </span>}
        {fate === "trimmed" ? fateName : text}
        {aside && <span class="aside"> {aside}</span>}
      </span>
      {edit && edit.added > 0 && <span class="added-lines">+{formatCount(edit.added)}</span>}
      {edit && edit.removed > 0 && <span class="removed-lines">−{formatCount(edit.removed)}</span>}
      {matches ? <mark>{matches > 1 ? `${formatCount(matches)} matches` : "match"}</mark> : null}
      {changed && <span class="badge">now</span>}
      {fateIcon && !icon && !changed && <Icon name={fateIcon} />}
      {wasTokens !== undefined && <s class="tokens was">{formatCount(wasTokens)}</s>}
      {tokens !== undefined && <span class="tokens">{formatCount(tokens)}</span>}
    </div>
  );
}
