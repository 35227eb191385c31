import { signal } from "@preact/signals";
import { latestOnly } from "../../src/base/latest-only";
import type { Found } from "../../src/inspector/protocol";
import { host } from "../host";
import { shownNames } from "./inspector";
import { kept } from "./kept";
import { refetchOn } from "./refetch";

export const query = kept("query", "");

/** What the search found in the columns on screen. */
export const found = signal<Found>();

/** Settles once `found` answers the query as it now is. */
export const search = latestOnly(async () => {
  const columns = shownNames.value;
  const isAsked = query.value.trim() && columns.length > 0;
  found.value = isAsked ? await host.call("search", query.value, columns) : undefined;
});

refetchOn(search, query, shownNames);
