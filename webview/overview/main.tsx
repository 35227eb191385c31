import "@vscode/codicons/dist/codicon.css";
import "../styles/base.css";
import "./overview.css";
import { render } from "preact";
import { describeReport } from "../../src/analysis/reports/spending";
import type { Report } from "../../src/analysis/spending/report";
import { plural } from "../../src/base/wording";
import type { OverviewStatus } from "../../src/inspector/overview-protocol";
import { Button } from "../controls";
import { AdviceList } from "./advice";
import { DayChart } from "./days";
import { Header, Status } from "./header";
import { Splits } from "./splits";
import { attempt, connect, host, overview, reading } from "./state";

function Page() {
  if (!reading.value || !overview.value) return null;
  const { report, projects } = overview.value;
  return (
    <main class="overview">
      <Header reading={reading.value} overview={overview.value} />
      <Status reading={reading.value} />
      {report.total.calls > 0 ? (
        <>
          <p class="muted">{describeReport(report)}</p>
          <DayChart overview={overview.value} />
          <div class="halves">
            <Splits report={report} />
            <AdviceList report={report} />
          </div>
        </>
      ) : (
        reading.value.status === "done" && (
          <Empty {...reading.value} isFiltered={projects.length > 0} />
        )
      )}
      <Unread report={report} />
    </main>
  );
}

function Empty({ scope, isFiltered }: OverviewStatus & { isFiltered: boolean }) {
  if (isFiltered) return <p>No calls match these filters.</p>;
  if (scope === "own") return <p>No logs of your coding agents were found on this machine.</p>;
  return (
    <div>
      <p>No logs were found in this workspace. Your coding agents' own stay on this machine.</p>
      <Button primary onClick={() => attempt(host.call("read", "own"))}>
        Read My Logs
      </Button>
    </div>
  );
}

function Unread({ report: { unread } }: { report: Report }) {
  if (unread.length === 0) return null;
  return (
    <details class="unread">
      <summary>{plural(unread.length, "file")} could not be read whole</summary>
      <ul>
        {unread.map(({ file, message }) => (
          <li key={file}>
            {file}: <span class="muted">{message}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}

render(
  <Page />,
  document.body.appendChild(Object.assign(document.createElement("div"), { id: "page" })),
);
connect();
