import { signal } from "@preact/signals";
import type { Sighting } from "../../src/analysis/visibility";
import { latestOnly } from "../../src/base/latest-only";
import { host } from "../host";
import { shownColumns } from "./inspector";
import { kept } from "./kept";
import { refetchOn } from "./refetch";

export const query = kept("query", "");

/** For each column on screen. Empty when there is no query. */
export const sightings = signal<{ column: string; sightings: Sighting[] }[]>([]);

const search = latestOnly(async () => {
  const columns = shownColumns.value.map(({ name }) => name);
  if (query.value && columns.length > 0)
    sightings.value = await host.call("search", query.value, columns);
  else if (sightings.value.length > 0) sightings.value = [];
});

refetchOn(search, query, shownColumns);
