/** What the Overview shows, and its link to the extension. */
import { computed, effect, signal } from "@preact/signals";
import { dayOf } from "../../src/analysis/spending/ledger";
import type { Overview, Selector } from "../../src/analysis/spending/overview";
import type { Filter, Split } from "../../src/analysis/spending/report";
import { Channel, type Packet } from "../../src/base/channel";
import { latestOnly } from "../../src/base/latest-only";
import type {
  OverviewHostApi,
  OverviewPageApi,
  OverviewStatus,
} from "../../src/inspector/overview-protocol";
import { failure, reportFailure, vscode } from "../host";
import { kept } from "../state/kept";

export const reading = signal<OverviewStatus>();
export const overview = signal<Overview>();

/** How many days back to go, today included. Zero for all. */
export const days = kept("days", 0);
/** Empty for all. */
export const project = kept("project", "");
export const split = kept<Split>("split", "content");
/** The line whose runs are listed, as JSON. */
const expanded = kept("expanded", "");

export const isExpanded = (selector: Selector) => expanded.value === JSON.stringify(selector);

export function toggle(selector: Selector): void {
  expanded.value = isExpanded(selector) ? "" : JSON.stringify(selector);
}

export const filter = computed((): Filter => {
  const first = new Date();
  first.setDate(first.getDate() + 1 - days.value);
  return {
    since: days.value > 0 ? dayOf(first.getTime()) : undefined,
    project: project.value || undefined,
  };
});

const page: OverviewPageApi = {
  show(next) {
    if (next.scope !== (reading.value ?? next).scope) project.value = "";
    reading.value = next;
  },
};

export const host = new Channel<OverviewHostApi>((packet) => vscode.postMessage(packet), page);

/** Shows why it failed, if it does. */
export function attempt(action: Promise<unknown>): void {
  failure.value = undefined;
  action.catch(reportFailure);
}

const refresh = latestOnly(async () => {
  overview.value = await host.call("overview", filter.peek());
});

export function connect(): void {
  window.addEventListener("message", ({ data }) => host.receive(data as Packet));
  effect(() => {
    if (filter.value && reading.value) refresh().catch(reportFailure);
  });
  attempt(host.call("ready"));
}
