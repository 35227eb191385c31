/** The page while there is no transcript to show. */
import { formatShare } from "../src/base/wording";
import type { InspectorState } from "../src/inspector/protocol";
import { Button } from "./controls";
import { act } from "./host";
import { Notice } from "./notices";

export function Unopened({ state }: { state: InspectorState }) {
  if (state.status === "reading") {
    return (
      <main class="centred" aria-busy="true">
        <Progress activity="Reading the transcript" share={state.share} />
      </main>
    );
  }
  return (
    <main class="centred">
      <h1>
        {state.status === "failed" ? "This transcript cannot be shown" : "Opening was cancelled"}
      </h1>
      {state.status === "failed" && <Notice level="error">{state.message}</Notice>}
      <Button onClick={() => act("reopen")}>Try again</Button>
    </main>
  );
}

export function Progress({ activity, share }: { activity: string; share?: number }) {
  return (
    <div class="progress">
      <span>
        {activity}… {share !== undefined && formatShare(share)}
      </span>
      <progress aria-label={activity} {...(share !== undefined && { value: share })} />
      <Button onClick={() => act("cancel")}>Cancel</Button>
    </div>
  );
}
