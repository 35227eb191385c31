import { createInspection } from "../../src/inspector/inspection";
import { scratch } from "./scratch";

/** The worker's side of an inspector, on this content. A policy that is text is the name of a preset. */
export function inspect(content, policy = {}, host = { notify() {} }) {
  const worker = createInspection(host);
  const file = scratch({ "t.json": content });
  const reading = worker.open({ file, run: 1 }, {});
  const preview =
    typeof policy === "string"
      ? worker.preview(JSON.stringify({ extends: policy }), policy)
      : worker.preview(JSON.stringify(policy), "p.json");
  const { columns } = preview;
  const position = (cycle) => ({ cycle, columns: columns.map(({ name }) => name) });
  const frame = (cycle, query = {}) =>
    worker.frame({ ...position(cycle), unfolded: [], firstRow: 0, rowsWanted: 999, ...query });
  const books = () => worker.books(position(1).columns);
  return { file, worker, books, reading, preview, columns, position, frame };
}
