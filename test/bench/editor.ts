import { openWorkbench } from "../editor/workbench";
import { run, writeRun } from "./inputs";
import { print, quantile, time } from "./timing";

const SAMPLES = 60;

/** Runs in the page: the time from each action until the frame after its result is in the document. */
const MEASURE = `async (act, isShown, samples) => {
  const times = [];
  for (let sample = 0; sample < samples; sample++) {
    await new Promise((resolve) => setTimeout(resolve, 40));
    const start = performance.now();
    const shown = new Promise((resolve) => {
      const observer = new MutationObserver(() => isShown(sample) && resolve(observer.disconnect()));
      observer.observe(document.body, { subtree: true, attributes: true, characterData: true, childList: true });
    });
    act(sample);
    await Promise.race([shown, new Promise((_, reject) => setTimeout(reject, 10_000, new Error("Nothing changed.")))]);
    await new Promise(requestAnimationFrame);
    times.push(performance.now() - start);
  }
  return times;
}`;

const STEP = `() => document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", bubbles: true })),
  (sample) => document.querySelector(".grid").dataset.cycle == first - sample - 1`;

/** Rows and gauges arrive together, so the rows are new once a gauge has moved. */
const SLIDE = `(sample) => {
    const slider = document.querySelector('[aria-label="After cycles"]');
    window.before = document.querySelector(".heads .bar").ariaValueNow;
    slider.value = 6 + (sample % 10);
    slider.dispatchEvent(new Event("input", { bubbles: true }));
  },
  () => document.querySelector(".heads .bar").ariaValueNow !== window.before`;

export async function benchEditor() {
  const agents = ["a", "b", "c"];
  const workbench = await openWorkbench((folder) => {
    writeRun("warm.transcript.jsonl", run(5), folder);
    for (const suffix of ["transcript.jsonl", "text.jsonl"])
      writeRun(`ten-megabytes.${suffix}`, run(1850), folder);
    for (const cycles of [150, 10_000])
      writeRun(
        `cycles-${cycles}.transcript.jsonl`,
        run(cycles, { agents, resultCharacters: 1000 }),
        folder,
      );
  });
  const { page, inspector } = workbench;
  const open = async (name, shown) => {
    await workbench.command("View: Close All Editor Groups");
    const choice = await workbench.offer(name, name);
    return time(() => choice.click().then(() => shown.first().waitFor()), { runs: 1 });
  };
  try {
    const rows = inspector.locator(".rows .row");
    print(
      "Editor, first rows of a small log, with activation",
      await open("warm.transcript.jsonl", rows),
    );
    const asText = await open("ten-megabytes.text.jsonl", page.locator(".view-line"));
    print(
      "Editor, first rows of a 10 MB log",
      await open("ten-megabytes.transcript.jsonl", rows),
      "the text editor",
      asText,
    );

    for (const cycles of [150, 10_000]) {
      await open(`cycles-${cycles}.transcript.jsonl`, rows);
      const frame = await (await inspector.locator("body").elementHandle()).ownerFrame();
      const first = `const first = +document.querySelector(".grid").dataset.cycle`;
      for (const [name, action] of [
        ["step", STEP],
        ["policy change", SLIDE],
      ]) {
        const times = await frame.evaluate(`{ ${first}; (${MEASURE})(${action}, ${SAMPLES}) }`);
        print(`Editor, ${name} at ${cycles} cycles, median`, quantile(times, 0.5));
        print(`Editor, ${name} at ${cycles} cycles, 95th percentile`, quantile(times, 0.95));
      }
    }
  } finally {
    await workbench.close();
  }
}
