import "@vscode/codicons/dist/codicon.css";
import "uplot/dist/uPlot.min.css";
import "./styles/index.css";
import { render } from "preact";
import { Button, Spinner } from "./controls";
import { act, connect } from "./host";
import { handleKey } from "./keys";
import { Notice, Notices } from "./notices";
import { panelOpen, PolicyPanel } from "./policy/panel";
import { focusedColumn, inspector } from "./state/inspector";
import { review } from "./state/review";
import { cycle, goTo, step } from "./state/stepping";
import { TabBar, TabContent } from "./tabs";
import { Timeline } from "./timeline/timeline";
import { Toolbar } from "./toolbar";

function Page() {
  const state = inspector.value;
  if (state.status === "loading") {
    return (
      <main class="centred" aria-busy="true">
        <Spinner />
        <p>{state.activity}…</p>
      </main>
    );
  }
  if (state.status === "failed") {
    return (
      <main class="centred">
        <h1>This transcript cannot be shown</h1>
        <Notice level="error">{state.message}</Notice>
        <Button onClick={() => act("reopen")}>Try again</Button>
      </main>
    );
  }
  return (
    <>
      <main class="inspector">
        <Toolbar />
        <Notices />
        {focusedColumn.value && <Timeline column={focusedColumn.value} />}
        <TabBar />
        <TabContent />
      </main>
      {panelOpen.value && <PolicyPanel policy={state.policy} />}
    </>
  );
}

render(
  <Page />,
  document.body.appendChild(Object.assign(document.createElement("div"), { id: "page" })),
);
document.addEventListener("keydown", handleKey);
connect({
  show: (state) => (inspector.value = state),
  showReview: (latest) => (review.value = latest),
  step,
  goTo,
  forFocusedColumn: (command) =>
    focusedColumn.value && act(command, focusedColumn.value.name, cycle.value),
});
