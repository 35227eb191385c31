import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openWorkbench } from "../editor/workbench";
import { say, user } from "../support/chat";
import { jsonl } from "../support/claude-code";
import { run, writeRun } from "./inputs";
import { print, quantile, time } from "./timing";

const SAMPLES = 100;
const FRAME_MS = 1000 / 60;

/** Runs in the page. Times each action until its result has been laid out for the next paint. */
const MEASURE = `async ({ act, isShown }, samples) => {
  const times = [];
  for (let sample = 0; sample < samples; sample++) {
    await new Promise((resolve) => setTimeout(resolve, 60 + 17 * Math.random()));
    const start = performance.now();
    const shown = isShown && new Promise((resolve) => {
      const observer = new MutationObserver(() => isShown(sample) && resolve(observer.disconnect()));
      observer.observe(document.body, { subtree: true, attributes: true, characterData: true, childList: true });
    });
    await act(sample);
    if (shown) {
      await Promise.race([shown, new Promise((_, reject) => setTimeout(reject, 10_000, new Error("Nothing changed.")))]);
      await new Promise(requestAnimationFrame);
      document.body.offsetHeight;
    }
    times.push(performance.now() - start);
  }
  return times;
}`;

/** The page keeps its link to the host to itself, so the link is copied as VS Code hands it over. */
const KEEP_LINK = `{
  let acquire;
  Object.defineProperty(globalThis, "acquireVsCodeApi", {
    configurable: true,
    set: (value) => (acquire = value),
    get: () => acquire && (() => (globalThis.link = acquire())),
  });
}`;

/** Notes the frame in which something first shows. Looking for it from outside would slow it down. */
const noting = (selector) => `{
  globalThis.shownAt = undefined;
  const deadline = Date.now() + 3000;
  // A webview's document is replaced as it loads, which an observer would not survive.
  const look = () => {
    if (document.querySelector("${selector}")) requestAnimationFrame(() => (globalThis.shownAt = Date.now()));
    else if (Date.now() < deadline) setTimeout(look, 4);
  };
  look();
}`;
const NOTE_CLICK = `addEventListener("pointerdown", () => (globalThis.clickedAt = Date.now()), { capture: true, once: true });`;

/** Asking for a fixed text goes to the worker and back, and does nothing there. */
const ECHO = `{ act: () => new Promise((resolve) => {
  addEventListener("message", resolve, { once: true });
  link.postMessage({ id: -1, method: "detail", args: [{ kind: "hidden" }, { cycle: 1, columns: [] }] });
}) }`;

const watching = (figure, act) =>
  `{ act(sample) { window.before = ${figure}; ${act} }, isShown: () => ${figure} !== window.before }`;
const typeInto = (label, value) => `const field = document.querySelector('[aria-label="${label}"]');
  field.value = ${value};
  field.dispatchEvent(new Event("input", { bubbles: true }));`;

const STEP = watching(
  `document.querySelector(".grid").dataset.cycle`,
  `document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowLeft", bubbles: true }))`,
);
const SEARCH = watching(
  `document.querySelector(".sightings")?.textContent`,
  typeInto("Search", "`src/f${sample}.ts`"),
);
const TWEAK = typeInto("Trim after", "6 + (sample % 10)");
/** A head names its policy, and is rendered together with the gauges and rows that came with that. */
const CHANGE = watching(
  `[...document.querySelectorAll(".heads .about")].at(-1).textContent`,
  TWEAK,
);
/** The chart comes with the costs. Its figures may round to what they were, so it is known by its drawing. */
const COSTS = `{ act(sample) {
  const { clearRect } = CanvasRenderingContext2D.prototype;
  return new Promise((resolve) => {
    CanvasRenderingContext2D.prototype.clearRect = function (...area) {
      CanvasRenderingContext2D.prototype.clearRect = clearRect;
      requestAnimationFrame(resolve);
      clearRect.apply(this, area);
    };
    ${TWEAK}
  });
} }`;

/** For each preset, the actions with the frames that their targets allow beyond an echo. */
const ACTIONS = {
  bursty: [
    ["step", STEP, 1],
    ["policy change under bursty", CHANGE, 3],
    ["policy change under bursty and its costs", COSTS],
    ["search", SEARCH, 3],
  ],
  "cache-aware": [
    ["policy change under cache-aware", CHANGE, 3],
    ["policy change under cache-aware and its costs", COSTS],
  ],
};
const LENGTHS = [150, 10_000];

export async function benchEditor() {
  const agents = ["a", "b", "c"];
  const workbench = await openWorkbench((folder) => {
    for (const [name, cycles] of [
      ["small", 92],
      ["large", 1850],
    ])
      for (const suffix of ["transcript.jsonl", "text.jsonl"])
        writeRun(`${name}.${suffix}`, run(cycles), folder);
    // With a file, the policy's columns lead, and each change goes to a text document too.
    for (const preset of Object.keys(ACTIONS)) {
      mkdirSync(join(folder, preset));
      writeFileSync(
        join(folder, preset, "bench.context-policy.json"),
        JSON.stringify({ extends: preset }),
      );
      for (const cycles of LENGTHS)
        writeRun(
          `${preset}-${cycles}.transcript.jsonl`,
          run(cycles, { agents, resultCharacters: 1000 }),
          join(folder, preset),
        );
    }
  });
  const { page, inspector } = workbench;
  await page.addInitScript(KEEP_LINK);
  await page.addInitScript(noting(".rows .row"));
  // Playwright's own waiting backs off to half a second.
  const until = async (locator) => {
    const deadline = performance.now() + 30_000;
    while (!(await locator.count().catch(() => 0))) {
      if (performance.now() > deadline) throw new Error(`${locator} never appeared.`);
      await sleep(20);
    }
  };
  const open = async (name, shown, runs = 1) => {
    const times = [];
    while (times.length < runs) {
      await workbench.command("View: Close All Editor Groups");
      const choice = await workbench.offer(name, name);
      await sleep(1000);
      times.push(await time(() => choice.click().then(() => until(shown)), { runs: 1 }));
    }
    return quantile(times, 0.5);
  };
  /** From the click to the first rows or lines, by the clock of the page that shows them. */
  const firstShown = async (name, shown, runs) => {
    const times = [];
    while (times.length < runs) {
      await workbench.command("View: Close All Editor Groups");
      const choice = await workbench.offer(name, name);
      await page.evaluate(NOTE_CLICK);
      if (shown === lines) await page.evaluate(noting(".view-line"));
      await sleep(1000);
      await choice.click();
      await sleep(2000);
      await until(shown);
      await sleep(100);
      const shownAt = await shown.first().evaluate(() => globalThis.shownAt);
      times.push(shownAt - (await page.evaluate("clickedAt")));
    }
    return quantile(times, 0.5);
  };
  const [rows, lines, gauge] = [
    inspector.locator(".rows .row"),
    page.locator(".view-line"),
    inspector.getByRole("meter"),
  ];

  try {
    print(
      "Editor, first rows with cold activation",
      await firstShown("small.transcript.jsonl", rows, 1),
    );
    for (const [name, size] of [
      ["small", "0.5 MB"],
      ["large", "10 MB"],
    ]) {
      const asText = await firstShown(`${name}.text.jsonl`, lines, 5);
      print(
        `Editor, first rows of ${size}`,
        await firstShown(`${name}.transcript.jsonl`, rows, 5),
        "the text editor",
        asText,
      );
      print(`Editor, gauge of ${size}`, await open(`${name}.transcript.jsonl`, gauge, 3));
    }

    for (const [preset, cycles] of Object.keys(ACTIONS).flatMap((preset) =>
      LENGTHS.map((cycles) => [preset, cycles]),
    )) {
      await open(`${preset}-${cycles}.transcript.jsonl`, gauge);
      await sleep(3000);
      const frame = await (await inspector.locator("body").elementHandle()).ownerFrame();
      const measure = (action) => frame.evaluate(`(${MEASURE})(${action}, ${SAMPLES})`);
      const echoes = await measure(ECHO);
      for (const [name, action, frames] of ACTIONS[preset]) {
        const times = await measure(action);
        for (const [which, share] of [
          ["median", 0.5],
          ["95th percentile", 0.95],
        ]) {
          const allowed = quantile(echoes, share) + frames * FRAME_MS;
          print(
            `Editor, ${name} at ${cycles} cycles, ${which}`,
            quantile(times, share),
            frames && `echo and ${frames} frame(s)`,
            allowed,
          );
        }
      }
      await inspector.getByRole("button", { name: "Revert" }).click();
      await until(inspector.getByText("No changes"));

      await inspector.getByRole("searchbox").clear();
      await inspector.locator("body").dispatchEvent("keydown", { key: "End" });
      const append = async (sample) => {
        const file = join(workbench.workspace, preset, `${preset}-${cycles}.transcript.jsonl`);
        appendFileSync(file, jsonl([say("ok", "a"), user(`line ${sample}.`)]));
        await until(rows.filter({ hasText: `line ${sample}.` }));
      };
      print(
        `Editor, a cycle appended under ${preset} at ${cycles} cycles`,
        await time(append, { runs: 15 }),
      );
    }
  } finally {
    await workbench.close();
  }
}
