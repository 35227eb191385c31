import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { loosePattern } from "../src/analysis/finder";
import { plural } from "../src/base/wording";
import { isManaged } from "../src/policy/strategies";
import type { Block, RowId } from "../src/inspector/protocol";
import { Icon, IconButton, Link } from "./controls";
import { act, host, reportFailure } from "./host";
import { FATES } from "./labels";
import { editColumn } from "./policy/draft";
import { closeDetails, detail, openInEditor, selection } from "./state/frame";
import { columnNamed, labelOf } from "./state/inspector";
import { detailHeight, pixels } from "./state/layout";
import { Sash } from "./sash";
import { found } from "./state/search";
import { cycle } from "./state/stepping";

const CONFIRMATION_MS = 2500;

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
    <section
      class="detail"
      aria-label="Selected row"
      style={{ flexBasis: pixels(detailHeight.value) }}
    >
      <Sash label="Resize the details" size={detailHeight} edge="top" />
      <div class="detail-title">
        <h2 class="clip">{title}</h2>
        <span class="muted clip">{facts.join(" · ")}</span>
        <Link title="Enter, or a double click on the row" onClick={() => openInEditor(row)}>
          Open in editor
        </Link>
        {row.kind === "message" && (
          <Link onClick={() => act("showSource", row.index)}>Show in file</Link>
        )}
        <IconButton icon="close" label="Close the details" keys="Escape" onClick={closeDetails} />
      </div>
      <div
        ref={content}
        class="detail-content"
        tabIndex={0}
        role="document"
        key={selection.value?.key}
      >
        <div class="reasons">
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
        </div>
        <div class="blocks">
          {forgotten && (
            <>
              <h3>
                What it replaced and does not mention <CopyLink text={forgotten} />
              </h3>
              <pre class="forgotten">{forgotten}</pre>
              <h3>The summary</h3>
            </>
          )}
          {blocks.map((block, index) => (
            <BlockView key={index} block={block} row={row} />
          ))}
        </div>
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

/** Copies some text, and says that it did. */
function CopyLink({ text }: { text: string }) {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setCopied(false), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [isCopied]);
  const copy = () => void host.call("copy", text).then(() => setCopied(true), reportFailure);
  return (
    <>
      <Link onClick={copy}>Copy for a prompt</Link>{" "}
      <span class="copied" aria-live="polite">
        {isCopied && (
          <>
            <Icon name="check" /> Copied
          </>
        )}
      </span>
    </>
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

function diffLine(line: string, at: number) {
  const Tag = line.startsWith("+") ? "ins" : line.startsWith("-") ? "del" : "span";
  return (
    <Tag key={at} class={`diff-line ${line.startsWith("@") ? "muted" : ""}`}>
      {marked(line)}
    </Tag>
  );
}

function BlockView({
  block: { label, text, image, omitted, isDiff },
  row,
}: {
  block: Block;
  row: RowId;
}) {
  return (
    <>
      {label && <h3>{label}</h3>}
      {image ? (
        <img src={image} alt="An image from the transcript" />
      ) : (
        <pre>{isDiff ? text.split("\n").map(diffLine) : marked(text)}</pre>
      )}
      {omitted && (
        <Link onClick={() => openInEditor(row)}>
          Open with the other {plural(omitted, "character")}
        </Link>
      )}
    </>
  );
}
