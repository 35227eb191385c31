import { formatCount } from "../../src/base/wording";
import type { Frame } from "../../src/inspector/protocol";
import { ACCURACIES } from "../labels";
import { columns, transcript } from "../state/inspector";
import { ColumnHead } from "./gauge";

export function Heads({ frame }: { frame: Frame }) {
  const { soFar } = frame;
  const { messageCount = 0, skipped } = transcript.value ?? {};
  return (
    <div role="row" aria-rowindex={1} class="row heads">
      <div role="columnheader" class="gutter">
        <span>#</span>
      </div>
      <div role="columnheader" class="head">
        <div class="head-line">
          <b>Full transcript</b>
          {soFar && (
            <span class="total" title={`Tokens so far, ${ACCURACIES[soFar.accuracy].meaning}`}>
              {ACCURACIES[soFar.accuracy].sign}
              {formatCount(soFar.tokens)}
            </span>
          )}
        </div>
        <div class="bar progress-bar">
          <div style={{ width: `${(100 * frame.messagesSoFar) / messageCount}%` }} />
        </div>
        <div class="head-note" title={skipped}>
          {formatCount(frame.messagesSoFar)} of {formatCount(messageCount)} messages so far
        </div>
      </div>
      {frame.columns.map((name, index) => {
        const column = columns.value.find((column) => column.name === name);
        return (
          column && (
            <ColumnHead
              key={name}
              column={column}
              gauge={frame.gauges[index] ?? null}
              cycle={frame.cycle}
            />
          )
        );
      })}
    </div>
  );
}
