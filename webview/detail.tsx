import { plural } from "../src/base/wording";
import type { Block, RowId } from "../src/protocol";
import { Icon, IconButton, Link } from "./controls";
import { act } from "./host";
import { FATES } from "./labels";
import { toggleProtection, isProtectedByNumber } from "./policy/draft";
import { detail, position, selection } from "./state/frame";
import { labelOf } from "./state/inspector";
import { cycle } from "./state/stepping";

/** The selected row in full, and why each column has it as it does. */
export function DetailPane() {
  const row = selection.value?.id;
  if (!row || !detail.value) return null;
  const { title, facts, reasons, blocks, forgotten } = detail.value;
  return (
    <section class="detail" aria-label="Selected row">
      <div class="detail-title">
        <h2>{title}</h2>
        <span class="muted">{facts.join(" · ")}</span>
        {row.kind === "message" && (
          <>
            <Link onClick={() => act("showSource", row.index)}>Show in file</Link>
            <Link onClick={() => toggleProtection(row.index + 1)}>
              {isProtectedByNumber(row.index + 1) ? "Stop protecting" : "Protect"}
            </Link>
          </>
        )}
        <IconButton
          icon="close"
          label="Close the details"
          keys="Escape"
          onClick={() => (selection.value = null)}
        />
      </div>
      <div class="detail-content" tabIndex={0} role="document" key={selection.value?.key}>
        {reasons.map(({ column, fate, text, differs }) => (
          <p key={column} class={`reason ${fate}`}>
            <Icon name={FATES[fate].icon ?? "circle-small"} />
            <span>
              <b>{labelOf(column)}:</b> {text}{" "}
              {differs && (
                <Link onClick={() => act("showDiff", row, column, cycle.value)}>Open diff</Link>
              )}
            </span>
          </p>
        ))}
        {forgotten && (
          <>
            <h3>
              What it replaced and does not mention{" "}
              <Link onClick={() => act("copy", forgotten)}>Copy for a prompt</Link>
            </h3>
            <pre class="forgotten">{forgotten}</pre>
            <h3>The summary</h3>
          </>
        )}
        {blocks.map((block, index) => (
          <BlockView key={index} block={block} row={row} />
        ))}
      </div>
    </section>
  );
}

function BlockView({ block: { label, text, image, omitted }, row }: { block: Block; row: RowId }) {
  return (
    <>
      {label && <h3>{label}</h3>}
      {image ? <img src={image} alt="An image from the transcript" /> : <pre>{text}</pre>}
      {omitted && (
        <Link onClick={() => position.value && act("showText", row, position.value)}>
          Open with the other {plural(omitted, "character")}
        </Link>
      )}
    </>
  );
}
