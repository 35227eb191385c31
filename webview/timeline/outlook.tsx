import { useState } from "preact/hooks";
import { describeCosts, describeTotal } from "../../src/analysis/reports/costs";
import { describeSummaries } from "../../src/analysis/reports/digest";
import { isManaged } from "../../src/policy/strategies";
import type { Column } from "../../src/inspector/protocol";
import { showsRecord } from "../columns";
import { Link } from "../controls";
import { act, host, reportFailure } from "../host";
import { editColumn } from "../policy/draft";
import { accountOf } from "../state/books";
import { columns, labelOf, transcript } from "../state/inspector";

/** What the column costs and whether it fits, and a way to see a policy at work if it never bursts. */
export function Outlook({ column }: { column: Column }) {
  const [tooShort, setTooShort] = useState<Column>();
  const { name, kind, agent, settings } = column;
  const account = accountOf(name);
  if (!account) return null;
  const { costs, digest, fit, notice } = account;
  const isRecord = showsRecord(column);
  // A record may stand beside only some agents, and a total of those would mislead.
  const ofKind = (kind: Column["kind"]) => columns.value.filter((each) => each.kind === kind);
  const peers = ofKind(kind).length === ofKind("agent").length ? ofKind(kind) : [];
  const canSqueeze =
    kind !== "recorded" && isManaged(settings) && digest.bursts + digest.overBudgetCycles === 0;

  const squeeze = async () => {
    const window = await host.call("squeeze", name);
    if (window) editColumn(column, [{ path: ["window"], value: window }]);
    else setTooShort(column);
  };

  return (
    <>
      <div>
        {describeCosts(isRecord ? agent : labelOf(name), costs, isRecord)}{" "}
        {account.cacheIsBestCase && "That is a best case."}{" "}
        {kind !== "what-if" &&
          describeTotal(peers.flatMap(({ name }) => accountOf(name)?.costs ?? []))}{" "}
        {isRecord && transcript.value?.loggedTotal}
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
    </>
  );
}
