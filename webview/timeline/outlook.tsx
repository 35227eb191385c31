import { useState } from "preact/hooks";
import { describeCosts } from "../../src/analysis/costs";
import { describeSummaries } from "../../src/analysis/digest";
import { describeSightings } from "../../src/analysis/visibility";
import { isManaged } from "../../src/policy/presets";
import type { Column } from "../../src/protocol";
import { Link } from "../controls";
import { act, host, reportFailure } from "../host";
import { editColumn } from "../policy/draft";
import { sightings } from "../state/search";

/** Whether the run needs a policy at all, and a way to see this one at work if it does not. */
export function Outlook({ column }: { column: Column }) {
  const [tooShort, setTooShort] = useState<Column>();
  const { name, kind, settings, digest, fit, notice } = column;
  const canSqueeze =
    kind !== "recorded" &&
    isManaged(settings.strategy) &&
    digest.bursts + digest.overBudgetCycles === 0;

  const squeeze = async () => {
    const window = await host.call("squeeze", name);
    if (window) editColumn(column, [{ path: ["window"], value: window }]);
    else setTooShort(column);
  };

  return (
    <div class="outlook">
      {sightings.value.map(({ column, sightings }) => (
        <div key={column} class="sighting">
          <b>{column}:</b> {describeSightings(sightings)}.
        </div>
      ))}
      <div>
        {describeCosts(name, column.costs, kind === "recorded" || settings.strategy === "recorded")}{" "}
        {column.cacheIsBestCase && "That is a best case."}
      </div>
      {digest.summaries > 0 && (
        <div>
          {describeSummaries(digest)}{" "}
          {digest.extractiveSummaries > 0 && kind !== "recorded" && (
            <Link onClick={() => act("writeSummaries", name)}>Have a model write them…</Link>
          )}
        </div>
      )}
      <span class="muted">
        {fit} {notice}
      </span>{" "}
      {tooShort === column ? (
        <span>No window makes it burst: too little of it can roll off.</span>
      ) : (
        canSqueeze && (
          <Link onClick={() => void squeeze().catch(reportFailure)}>
            Squeeze the window until it bursts
          </Link>
        )
      )}
    </div>
  );
}
