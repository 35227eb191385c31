import "@vscode/codicons/dist/codicon.css";
import "uplot/dist/uPlot.min.css";
import "./styles/index.css";
import { render } from "preact";
import { Heading } from "./heading";
import { act, connect, reportFailure } from "./host";
import { handleKey } from "./keys";
import { Notices } from "./notices";
import { savePolicy } from "./policy/draft";
import { PolicyPanel } from "./policy/panel";
import { focusedColumn, inspector, show } from "./state/inspector";
import { panelOpen, timelineOpen } from "./state/layout";
import { review } from "./state/review";
import { cycle, goTo, step } from "./state/stepping";
import { SearchAnswers } from "./search";
import { TabBar, TabContent } from "./tabs";
import { Timeline } from "./timeline/timeline";
import { Toolbar } from "./toolbar";
import { Progress, Unopened } from "./unopened";

function Page() {
  const state = inspector.value;
  if (state.status !== "ready" && state.status !== "counting") return <Unopened state={state} />;
  const progress = state.status === "counting" && (
    <Progress activity="Counting tokens" share={state.share} />
  );
  return (
    <>
      <main class="inspector">
        <Heading transcript={state.transcript} />
        <Toolbar />
        <Notices />
        {timelineOpen.value ? <Timeline>{progress}</Timeline> : progress}
        <TabBar />
        <SearchAnswers />
        <TabContent />
      </main>
      {panelOpen.value && <PolicyPanel />}
    </>
  );
}

/** Gives text that is cut off a tooltip with all of it, when the pointer comes. */
function explainClipped({ target }: Event): void {
  const clipped = (target as Element).closest<HTMLElement>(".clip");
  if (!clipped || (clipped.title && !clipped.dataset.isExplained)) return;
  clipped.dataset.isExplained = "true";
  if (clipped.scrollWidth > clipped.clientWidth) clipped.title = clipped.textContent;
  else clipped.removeAttribute("title");
}

render(
  <Page />,
  document.body.appendChild(Object.assign(document.createElement("div"), { id: "page" })),
);
document.addEventListener("keydown", handleKey);
document.addEventListener("pointerover", explainClipped);
connect({
  show,
  showReview: (latest) => (review.value = latest),
  step,
  goTo,
  save: () => void savePolicy().catch(reportFailure),
  forFocusedColumn: (command) =>
    focusedColumn.value && act(command, focusedColumn.value.name, cycle.value),
});
