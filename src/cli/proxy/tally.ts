/** What the proxy prints as it ends. */
import { relative, sep } from "node:path";
import { formatCost, plural } from "../../base/wording";
import type { Tally } from "../../library/api";

const MOST_LISTED = 5;

export function describeTally(tally: Tally): string[] {
  const { saving, folder, recordings } = tally;
  const lines = [describeCost(tally)];
  if (saving !== null && tally.calls > 0) {
    const verb = saving < 0 ? "added" : "saved";
    lines.push(`The policy ${verb} an estimated ${formatCost(Math.abs(saving))}.`);
  }
  if (recordings.length > MOST_LISTED)
    return [...lines, `The recordings are in ${shortened(folder)}`];
  return [...lines, ...recordings.map((file) => `Recorded in ${shortened(file)}`)];
}

/** What lies in the working folder is named from there. */
const shortened = (path = "") =>
  path.startsWith(process.cwd() + sep) ? relative(".", path) : path;

function describeCost({ calls, cost, unpricedCalls }: Tally): string {
  if (calls === 0) return "The proxy recorded no reply from a model.";
  if (unpricedCalls === calls) return `${plural(calls, "call")} had no usage or no known price.`;
  const rest = unpricedCalls > 0 ? `, leaving out ${unpricedCalls} with no usage or price` : "";
  return `${plural(calls, "call")} cost ${formatCost(cost)} at list prices${rest}.`;
}
