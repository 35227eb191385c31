import type { ComponentChildren } from "preact";
import { formatCount, plural } from "../src/base/wording";
import { Icon, Link } from "./controls";
import { act, failure } from "./host";
import { ready } from "./state/inspector";

export function Notice({
  level,
  children,
}: {
  level: "error" | "warning" | "info";
  children: ComponentChildren;
}) {
  return (
    <div class={`notice ${level}`} role={level === "error" ? "alert" : undefined}>
      <Icon name={level} />
      <div>{children}</div>
    </div>
  );
}

/** Faults in the transcript, the policy or the last action. */
export function Notices() {
  if (!ready.value) return null;
  const { transcript, fault, policy, preview } = ready.value;
  return (
    <>
      {failure.value && (
        <Notice level="error">
          {failure.value} <Link onClick={() => (failure.value = undefined)}>Dismiss</Link>
        </Notice>
      )}
      {fault && (
        <Notice level="warning">
          {fault} <span class="muted">Showing it as it last was.</span>
        </Notice>
      )}
      {transcript.run && (
        <Notice level="info">
          Run {formatCount(transcript.run.number)} of {formatCount(transcript.run.count)} in this
          file. <Link onClick={() => act("pickRun")}>Choose a run…</Link>
        </Notice>
      )}
      {policy.error && (
        <Notice level="error">
          {policy.error} <span class="muted">Showing the last valid policy.</span>{" "}
          {policy.isFile && <Link onClick={() => act("showPolicyFile")}>Go to the error</Link>}
        </Notice>
      )}
      {preview.notices.map((notice) => (
        <Notice key={notice} level="warning">
          {notice}
        </Notice>
      ))}
      {transcript.problemCount > 0 && (
        <Notice level="warning">
          <details>
            <summary>
              Reading this log met {plural(transcript.problemCount, "problem")}, so some of what was
              sent may be missing.
            </summary>
            {transcript.problems.map((problem) => (
              <div key={problem}>{problem}</div>
            ))}
          </details>
        </Notice>
      )}
    </>
  );
}
