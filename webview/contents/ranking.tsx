/** The lines by size, each with its cost, its rows and its offer. */
import { useLayoutEffect, useRef } from "preact/hooks";
import { formatCount } from "../../src/base/wording";
import type { ContentLine } from "../../src/inspector/contents-protocol";
import type { Column } from "../../src/inspector/protocol";
import { Icon } from "../controls";
import { showRow } from "../state/frame";
import { Remedy } from "./remedy";
import { opened, pointedAt, type ShownContents } from "./state";
import { dollars, titleOf, tooltipOf } from "./wording";

export function Ranking({ contents, column }: { contents: ShownContents; column: Column }) {
  const { lines, tokens, costs, isAppraised } = contents;
  return (
    <div class="ranking">
      <table aria-label="Contents by size" {...useKeyboard()}>
        <thead>
          <tr>
            <th>Largest first</th>
            <th class="tokens">Tokens</th>
            <th class="cost" title="What it cost as input, in all the calls that carried it">
              Whole run
            </th>
            <th class="remedy">What if</th>
          </tr>
        </thead>
        {lines.map((line) => (
          <tbody key={line.key}>
            <tr
              class={line.key === pointedAt.value ? "line pointed" : "line"}
              onPointerEnter={() => (pointedAt.value = line.key)}
              onPointerLeave={() => (pointedAt.value = undefined)}
            >
              <Name line={line} column={contents.column} />
              <td class="tokens">{formatCount(line.tokens)}</td>
              <td class="cost">{dollars(line.cost)}</td>
              <td class="remedy">
                <Remedy line={line} column={column} isAppraised={isAppraised} />
              </td>
            </tr>
            <Items line={line} column={contents.column} />
          </tbody>
        ))}
        <tfoot>
          {!!costs?.rest && (
            <tr class="muted">
              <th>Sent only in other calls</th>
              <td />
              <td class="cost">{dollars(costs.rest)}</td>
              <td />
            </tr>
          )}
          <tr>
            <th>All input</th>
            <td class="tokens">{formatCount(tokens)}</td>
            <td class="cost">{dollars(costs?.total)}</td>
            <td class="remedy muted">
              {costs?.total ? (costs.isSimulated ? "simulated" : "from recorded usage") : ""}
            </td>
          </tr>
        </tfoot>
      </table>
    </div>
  );
}

function Name({ line, column }: { line: ContentLine; column: string }) {
  const { key, name, subject, folder, note, items, itemCount } = line;
  return (
    <th scope="row" data-category={line.category}>
      {itemCount > 1 && (
        <button
          type="button"
          class="twistie"
          aria-label={`Items of ${titleOf(line)}`}
          aria-expanded={items !== undefined}
          onClick={() => (opened.value = items ? "" : key)}
        >
          <Icon name={items ? "chevron-down" : "chevron-right"} />
        </button>
      )}
      <button
        type="button"
        class="name clip"
        title={tooltipOf(line)}
        onClick={() => showRow(line.row, column)}
      >
        <b>{name}</b> {subject}{" "}
        <span class="muted">{[note, folder].map((aside) => aside && `· ${aside} `)}</span>
      </button>
    </th>
  );
}

function Items({ line: { items, itemCount }, column }: { line: ContentLine; column: string }) {
  if (!items) return null;
  return (
    <>
      {items.map(({ row, text, tokens }, at) => (
        <tr key={at} class="item">
          <th scope="row">
            <button
              type="button"
              class="name clip"
              title={text}
              onClick={() => showRow(row, column)}
            >
              {row.kind === "message" && (
                <span class="muted number">{formatCount(row.index + 1)}</span>
              )}{" "}
              {text}
            </button>
          </th>
          <td class="tokens">{formatCount(tokens)}</td>
          <td colSpan={2} />
        </tr>
      ))}
      {itemCount > items.length && (
        <tr class="item muted">
          <td colSpan={4}>and {formatCount(itemCount - items.length)} smaller</td>
        </tr>
      )}
    </>
  );
}

const MOVES: Record<string, number> = { ArrowUp: -1, ArrowDown: 1 };

/** Returns the table's props. Up and Down move the focus; Left and Right step, as they do everywhere. */
function useKeyboard() {
  const ref = useRef<HTMLTableElement>(null);
  const names = () => [...(ref.current?.querySelectorAll<HTMLElement>(".name") ?? [])];
  function place(): number {
    const row = document.activeElement?.closest("tr");
    return names().findIndex((name) => row?.contains(name));
  }

  // A step or an offer may move or remove the line that has the focus.
  const [focused, before] = [document.activeElement as HTMLElement, place()];
  useLayoutEffect(() => {
    if (before < 0 || place() >= 0 || !document.hasFocus()) return;
    (focused.isConnected ? focused : (names()[before] ?? names().at(-1)))?.focus();
  });

  function onKeyDown(event: KeyboardEvent): void {
    const by = MOVES[event.key];
    if (!by) return;
    names()[place() + by]?.focus();
    event.preventDefault();
  }
  return { ref, onKeyDown };
}
