import { formatCount } from "../../src/base/wording";
import type { Frame } from "../../src/protocol";
import { ACCURACIES } from "../labels";
import { columns, ready } from "../state/inspector";
import { ColumnHead } from "./gauge";

export function Heads({ frame }: { frame: Frame }) {
  return (
    <div role="row" aria-rowindex={1} class="row heads">
      <div role="columnheader" class="gutter">
        <span>#</span>
        <span>cycle</span>
      </div>
      <div role="columnheader" class="head">
        <div class="head-line">
          <b>Full transcript</b>
          <span class="muted clip">never changed</span>
          <span class="total" title={`Tokens so far, ${ACCURACIES[frame.accuracy].meaning}`}>
            {ACCURACIES[frame.accuracy].sign}
            {formatCount(frame.tokensSoFar)}
          </span>
        </div>
        <div class="muted clip">
          {formatCount(frame.messagesSoFar)} of{" "}
          {formatCount(ready.value?.transcript.messageCount ?? 0)} messages so far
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
