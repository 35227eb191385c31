import { useLayoutEffect, useRef } from "preact/hooks";
import { loosePattern } from "../src/analysis/finder";
import { plural } from "../src/base/wording";
import { isManaged } from "../src/policy/strategies";
import type { Block, RowId } from "../src/inspector/protocol";
import { Icon, IconButton, Link } from "./controls";
import { act } from "./host";
import { FATES } from "./labels";
import { editColumn } from "./policy/draft";
import { detail, position, selection } from "./state/frame";
import { columnNamed, labelOf } from "./state/inspector";
import { found } from "./state/search";
import { cycle } from "./state/stepping";

/** The selected row in full, and why each column has it as it does. */
export function DetailPane() {
  const row = selection.value?.id;
  const content = useRef<HTMLDivElement>(null);
  // A step brings the same text again, and must not move it.
  useLayoutEffect(
    () => content.current?.querySelector("mark")?.scrollIntoView({ block: "nearest" }),
    [detail.value?.facts[0], found.value?.text],
  );
  if (!row || !detail.value) return null;
  const { title, facts, reasons, blocks, forgotten } = detail.value;
  return (
    <section class="detail" aria-label="Selected row">
      <div class="detail-title">
        <h2>{title}</h2>
        <span class="muted">{facts.join(" · ")}</span>
        {row.kind === "message" && (
          <Link onClick={() => act("showSource", row.index)}>Show in file</Link>
        )}
        <IconButton
          icon="close"
          label="Close the details"
          keys="Escape"
          onClick={() => (selection.value = null)}
        />
      </div>
      <div
        ref={content}
        class="detail-content"
        tabIndex={0}
        role="document"
        key={selection.value?.key}
      >
        {reasons.map(({ column, fate, text, differs }) => (
          <p key={column} class={`reason ${fate}`}>
            <Icon name={FATES[fate].icon ?? "circle-small"} />
            <span>
              <b>{labelOf(column)}:</b> {text}{" "}
              {differs && (
                <Link onClick={() => act("showDiff", row, column, cycle.value)}>Open diff</Link>
              )}{" "}
              {row.kind === "message" && fate !== "unseen" && (
                <ProtectLink name={column} message={row.index + 1} />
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

/** Protects a message in one column, where a policy can. */
function ProtectLink({ name, message }: { name: string; message: number }) {
  const column = columnNamed(name);
  if (!column || !isManaged(column.settings)) return null;
  const { protect } = column.settings;
  const others = protect.filter((rule) => rule.message !== message);
  const isProtected = others.length < protect.length;
  const value = isProtected ? others : [...protect, { message }];
  return (
    <Link
      title={`In ${name} only`}
      onClick={() => editColumn(column, [{ path: ["protect"], value }])}
    >
      {isProtected ? "Stop protecting" : "Protect"}
    </Link>
  );
}

/** The text with the matches of the search marked. */
function marked(text: string) {
  if (!found.value) return text;
  const { source, flags } = loosePattern(found.value.text);
  return text
    .split(new RegExp(`(${source})`, flags))
    .map((piece, at) => (at % 2 === 1 ? <mark key={at}>{piece}</mark> : piece));
}

function BlockView({ block: { label, text, image, omitted }, row }: { block: Block; row: RowId }) {
  return (
    <>
      {label && <h3>{label}</h3>}
      {image ? <img src={image} alt="An image from the transcript" /> : <pre>{marked(text)}</pre>}
      {omitted && (
        <Link onClick={() => position.value && act("showText", row, position.value)}>
          Open with the other {plural(omitted, "character")}
        </Link>
      )}
    </>
  );
}
