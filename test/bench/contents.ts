/** The worker's share of the Contents tab, beside the rows that the Views tab asks for instead. */
import { createInspection } from "../../src/inspector/inspection";
import { run, writeRun } from "./inputs";
import { print, time } from "./timing";

const SAMPLES = { runs: 30, warmUps: 10 };
const CYCLES = 10_000;

export async function benchContents() {
  const records = run(CYCLES, { agents: ["a", "b", "c"], resultCharacters: 1000 });
  const worker = createInspection({ notify() {} });
  worker.open({ file: writeRun("contents.jsonl", records), run: 1 }, {});
  const change = (at) =>
    worker.preview(
      JSON.stringify({ extends: "cache-aware", trim: { afterCycles: 20 + at } }),
      "p.json",
    );
  const columns = change(0).columns.map(({ name }) => name);
  const query = (at) => ({ column: "a", cycle: CYCLES - 40 - 3 * at });
  const contents = (at) => worker.contents(query(at));
  const appraised = (at) => worker.appraisedContents(query(at), "a");
  const rows = (at) =>
    worker.frame({ ...query(at), columns, unfolded: [], firstRow: "now", rowsWanted: 60 });
  const compare = async (name, work, baseline, theirs, samples = SAMPLES) =>
    print(
      `Contents, ${name} at ${CYCLES} cycles`,
      await time(work, samples),
      baseline,
      await time(theirs, samples),
    );
  const afterChange = (work) => (at) => change(at) && work(at);

  await appraised(0);
  await compare("step", contents, "the rows", rows);
  await compare("policy change", afterChange(contents), "the rows", afterChange(rows));
  await compare(
    "policy change with costs and offers",
    afterChange(appraised),
    "the charts",
    afterChange(() => worker.books(columns)),
    { runs: 5, warmUps: 1 },
  );
}
