import type { ComponentChildren } from "preact";
import { formatPlace } from "../src/base/error";
import { formatCount, plural } from "../src/base/wording";
import type { PolicyStatus, TranscriptInfo } from "../src/inspector/protocol";
import { Icon, Link } from "./controls";
import { act, failure } from "./host";
import { editPolicy } from "./policy/draft";
import { ready } from "./state/inspector";
import { keptForRun } from "./state/kept";

const dismissed = keptForRun<string[]>("dismissed", []);

interface NoticeProps {
  level: "error" | "warning" | "info";
  /** Makes the notice dismissible. It comes back when this text changes. */
  about?: string;
  children: ComponentChildren;
}

export function Notice({ level, about, children }: NoticeProps) {
  if (about && dismissed.value.includes(about)) return null;
  return (
    <div class={`notice ${level}`} role={level === "error" ? "alert" : undefined}>
      <Icon name={level} />
      <div>{children}</div>
      {about && (
        <Link onClick={() => (dismissed.value = [...dismissed.value, about])}>Dismiss</Link>
      )}
    </div>
  );
}

/** Faults in the transcript, the policy or the last action. */
export function Notices() {
  if (!ready.value) return null;
  const { transcript, fault, policy } = ready.value;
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
      <PolicyNotices {...policy} />
      <TranscriptNotices {...transcript} />
    </>
  );
}

function PolicyNotices({ name, file = name, faults, isReadable }: PolicyStatus) {
  const consequence = isReadable
    ? "The preview does without that value."
    : "Showing the last valid policy.";
  return faults.map(({ place, reason, severity }, at) => (
    <Notice key={at} level={severity} about={severity === "warning" ? reason : undefined}>
      {/* The panel names the policy, so its folder is left out. */}
      {formatPlace(place.file === file ? { ...place, file: name } : place)}:{" "}
      {reason.trimEnd().replace(/[^.?]$/, "$&.")}{" "}
      {severity === "error" && <span class="muted">{consequence}</span>}{" "}
      {file !== name && place.line && (
        <Link onClick={() => act("showPolicyFile", place)}>Go to it</Link>
      )}{" "}
      {/* The panel shows the value that is used instead, so it cannot remove the faulty one. */}
      {severity === "error" && place.file === file && place.path?.length ? (
        <Link onClick={() => editPolicy([{ path: place.path ?? [] }])}>Remove it</Link>
      ) : null}
    </Notice>
  ));
}

function TranscriptNotices({ run, problems, problemCount, unfinishedLine }: TranscriptInfo) {
  return (
    <>
      {run && (
        <Notice level="info">
          Run {formatCount(run.number)} of {formatCount(run.count)} in this file. {run.passedOver}{" "}
          <Link onClick={() => act("pickRun")}>Choose a run…</Link>
        </Notice>
      )}
      {problemCount > 0 && (
        <Notice level="warning" about={`${problemCount} problems`}>
          <details>
            <summary>
              Reading this log met {plural(problemCount, "problem")}, so some of what was sent may
              be missing.
            </summary>
            {problems.map((problem) => (
              <div key={problem}>{problem}</div>
            ))}
          </details>
        </Notice>
      )}
      {unfinishedLine && (
        <Notice level="info" about="unfinished line">
          Line {formatCount(unfinishedLine)}, the last, is cut off or still being written, and is
          not shown.
        </Notice>
      )}
    </>
  );
}
