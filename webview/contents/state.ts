/** Keeps the contents in step with the cycle and the policy. Nothing is fetched while the tab is hidden. */
import { signal } from "@preact/signals";
import { latestOnly } from "../../src/base/latest-only";
import type { Contents, ContentsQuery } from "../../src/inspector/contents-protocol";
import type { Column } from "../../src/inspector/protocol";
import { editableFor } from "../columns";
import { host, reportFailure } from "../host";
import { columns, focusedColumn } from "../state/inspector";
import { keptForRun } from "../state/kept";
import { cycle } from "../state/stepping";

/** Longer than a key's repeat, so that no rule is tried while the user steps or drags. */
const REST_MS = 120;

/** Until they are appraised, contents keep the earlier costs and offers, so that those do not flicker. */
export type ShownContents = Contents & { isAppraised: boolean };
export const contents = signal<ShownContents>();
/** The key of the line that shows its items. */
export const opened = keptForRun("openedContents", "");
/** The key of the line or tile under the pointer. */
export const pointedAt = signal<string>();

let isFollowed = false;
let appraisal: number | undefined;
/** Numbers the requests, so that the answer to an older one can be ignored. */
let asked = 0;

function withEarlier(latest: Contents, earlier: Contents | undefined): Contents {
  if (earlier?.column !== latest.column) return latest;
  const before = new Map(earlier.lines.map((line) => [line.key, line]));
  const lines = latest.lines.map((line) => {
    const { cost, offer, whatIfTokens } = before.get(line.key) ?? {};
    return { ...line, cost: latest.costs ? line.cost : cost, offer, whatIfTokens };
  });
  return { ...latest, lines, costs: latest.costs ?? earlier.costs };
}

async function appraise(query: ContentsQuery, column: Column, number: number): Promise<void> {
  const { name } = editableFor(column, columns.value) ?? column;
  const answer = await host.call("appraisedContents", query, name);
  if (answer && number === asked) contents.value = { ...answer, isAppraised: true };
}

const fetchContents = latestOnly(async () => {
  const [column, number] = [focusedColumn.value, asked];
  if (!column || !isFollowed) return;
  const query = { column: column.name, cycle: cycle.value, opened: opened.value };
  const answer = await host.call("contents", query);
  if (!isFollowed) return;
  contents.value = { ...withEarlier(answer, contents.value), isAppraised: false };
  if (number === asked)
    appraisal = window.setTimeout(
      () => appraise(query, column, number).catch(reportFailure),
      REST_MS,
    );
});

/** Fetches the contents as they are now. Returns what stops that. */
export function followContents(): () => void {
  isFollowed = true;
  fetchContents().catch(reportFailure);
  return () => {
    isFollowed = false;
    asked++;
    clearTimeout(appraisal);
  };
}
