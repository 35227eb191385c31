import { expect, test } from "vitest";
import { exactly, loosely } from "../../src/analysis/finder";
import {
  describeAbsence,
  describeSightings,
  describeSightingsAt,
} from "../../src/analysis/visibility";
import { rowBeingRead } from "../../webview/grid/reading";
import { call, result, say, system, toolLoop, user, words } from "../support/chat";
import { inspect } from "../support/inspection";

test.each([
  ["Hello  World", "hello\n\tworld", true],
  ["hello world", "helloworld", false],
  [" a.b (c) ", "A.B (C)", true],
  ["a.b", "axb", false],
  ['say "hi" twice', JSON.stringify('say "hi"\ntwice'), true],
  ['"id": 7, "a"', '{"id":7,"a":1}', true],
  ["C:\\tmp", JSON.stringify("c:\\TMP"), true],
  ["Écrit 😀", "\\u00e9crit \\ud83d\\ude00", true],
  ["ÉCRIT", "écrit", true],
  ["  ", "a  b", false],
])("a search for %j in %j finds it: %s", (sought, text, isFound) => {
  expect(loosely(sought).inText(text)).toBe(isFound);
});

test("an expectation is still exact", () => {
  expect(["Plan", "plan"].map(exactly("Plan").inText)).toEqual([true, false]);
});

const again = [
  user("go"),
  call("a"),
  result("a", words(20, "needle")),
  ...toolLoop(30),
  call("b"),
  result("b", words(20, "NEEDLE")),
  say("done"),
];

test("the answer is for the cycle on screen first", () => {
  const [{ sightings }] = inspect(again).worker.search("Needle", ["main"]).columns;
  expect(
    [1, 6, 7, 33].map((cycle) => describeSightingsAt(sightings, cycle).split(". ")[0]),
  ).toEqual([
    "not sent yet at cycle 1",
    "in view at cycle 6",
    "not in view at cycle 7: at cycle 7 it was trimmed (message 3)",
    "in view at cycle 33",
  ]);
  expect(describeSightings(sightings)).toBe("visible in cycles 2–6 and 33; it stays to the end");
});

test("an agent's last view holds until its next call", () => {
  const sightings = [{ from: 2, to: 2, end: { rule: "trim", cycle: 9 } }];
  expect(describeSightingsAt(sightings, 8)).toMatch(/^in view/);
});

test("what is not in the log is told from what was never sent", () => {
  const { worker } = inspect([system("private", "a"), user("go"), say("x", "a"), say("y", "b")]);
  const [unsent, absent] = ["private", "nowhere"].map((text) => worker.search(text, ["b"]));
  expect(unsent.columns[0].sightings).toEqual([]);
  expect([unsent, absent].map(describeAbsence)).toEqual([
    "never sent, though the log has it in message 1",
    "not in this log",
  ]);
});

test("matches are marked in the transcript, and in a view only while it holds them", () => {
  const marks = inspect(again)
    .frame(33, { search: "needle" })
    .rows.filter(({ transcript }) => transcript.matches)
    .map(({ id, cells }) => [id ? "message" : "fold", cells[0].matches]);
  expect(marks).toEqual([
    ["fold", 0],
    ["message", 1],
  ]);
});

test.each([2, 40, 64])("the fold that hides message index %i opens for a link", (message) => {
  const { sought, rows, firstRow } = inspect(again).frame(28, {
    firstRow: { message },
    rowsWanted: 6,
  });
  expect(rows[sought.row - firstRow].id).toEqual({ kind: "message", index: message });
  expect(sought.opened).toEqual([expect.stringMatching(/^fold:/)]);
});

test("a row is being read if it is selected, or if the call is out of sight", () => {
  const frame = inspect(again).frame(33, { unfolded: "all" });
  expect(rowBeingRead(frame, -1, 55, 70)).toBeUndefined();
  expect(rowBeingRead(frame, 60, 55, 70)).toEqual({ message: 60, rowsDown: 5 });
  expect(rowBeingRead(frame, 60, 10.5, 25)).toEqual({ message: 10, rowsDown: -0.5 });
});
