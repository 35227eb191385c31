import { headlineOf } from "../../src/analysis/reports/spending";
import type { Overview } from "../../src/analysis/spending/overview";
import { formatCount, plural } from "../../src/base/wording";
import type { OverviewStatus } from "../../src/inspector/overview-protocol";
import { Button, IconButton, Select } from "../controls";
import { failure } from "../host";
import { shortNames } from "../../src/base/paths";
import { attempt, days, filter, host, project } from "./state";

const SCOPES = [
  ["workspace", "This workspace"],
  ["own", "My agents' logs"],
] as const;

const PERIODS = [0, 1, 7, 30, 90].map(
  (count) => [`${count}`, ["All time", "Today"][count] ?? `Last ${count} days`] as const,
);

export function Header({ reading, overview }: { reading: OverviewStatus; overview: Overview }) {
  const { report, projects } = overview;
  return (
    <header>
      <h1>{headlineOf(report)}</h1>
      <Select
        label="Logs"
        value={reading.scope}
        options={SCOPES}
        onChange={(scope) => attempt(host.call("read", scope))}
      />
      <Select
        label="Time"
        value={`${days.value}`}
        options={PERIODS}
        onChange={(count) => (days.value = Number(count))}
      />
      <Select
        label="Project"
        value={project.value}
        options={[["", "All projects"], ...shortNames(projects)]}
        onChange={(name) => (project.value = name)}
      />
      <IconButton
        icon="refresh"
        label="Read again"
        onClick={() => attempt(host.call("read", reading.scope))}
      />
      <IconButton
        icon="export"
        label="Export…"
        onClick={() => attempt(host.call("export", filter.value))}
      />
    </header>
  );
}

export function Status({ reading: { status, done, count, fault } }: { reading: OverviewStatus }) {
  const part = `${formatCount(done)} of ${plural(count, "log")}`;
  const error = failure.value ?? fault;
  return (
    <>
      {status === "reading" && (
        <div class="progress">
          <span>{count > 0 ? `Reading… ${part}` : "Reading…"}</span>
          <progress aria-label="Reading logs" {...(count > 0 && { value: done / count })} />
          <Button onClick={() => attempt(host.call("cancel"))}>Cancel</Button>
        </div>
      )}
      {status === "cancelled" && (
        <div class="notice warning" role="status">
          Reading was cancelled{count > 0 && `, so these figures are of ${part}`}.
        </div>
      )}
      {error && (
        <div class="notice error" role="alert">
          {error}
        </div>
      )}
    </>
  );
}
