import { expect, test } from "vitest";
import { readTranscript } from "../../src/node/read-transcript";
import { accuracyAt, accuracyOf, viewOf } from "../../src/replay/replay";
import { joinText } from "../../src/transcript/parts";
import { countWords, toolLoop, user, words } from "../support/chat";
import { compaction, jsonl, reply, text, typed } from "../support/claude-code";
import { scratch } from "../support/scratch";
import { runInWords } from "../support/word-model";

/** A task of 10 words, then cycles of 100, whose calls report these prompt sizes. */
function logWith(reported, model = "gpt-4o") {
  const messages = toolLoop(reported.length, 99).map((message, at) =>
    at % 2
      ? message
      : { ...message, model, usage: reported[at / 2] && { prompt_tokens: reported[at / 2] } },
  );
  return [user(words(10)), ...messages.slice(0, -1)];
}
const hiddenOf = (replay) => replay.outcomes.map(({ byCategory }) => byCategory.hidden);

test("what the first call reports beyond the log is hidden overhead, and counts against the budget", () => {
  const run = runInWords(logWith([5010, 5110]), { window: 5050 });
  expect(hiddenOf(run)).toEqual([5000, 5000]);
  expect(run.outcomes[1].overflow).toBe(true);
});

test("growth between calls sizes the messages, so trimming saves what they really cost", () => {
  const reported = [5010, 5130, 5220];
  expect(runInWords(logWith(reported), { trim: false }).tokens).toEqual(reported);
  // The first result is 119 tokens, and its placeholder 5.
  expect(runInWords(logWith(reported), { trim: { afterCycles: 1 } }).tokens[2]).toBe(
    5220 - 119 + 5,
  );
});

test("a jump that the messages cannot explain is an unrecorded change, which trimming does not save", () => {
  const run = runInWords(logWith([5010, 5110, 9210, 9310, 9410]), { trim: { afterCycles: 1 } });
  expect(run.cacheSetting.unrecordedTokens).toEqual([0, 0, 4000, 0, 0]);
  expect(hiddenOf(run)).toEqual([5000, 5000, 9000, 9000, 9000]);
  expect(run.tokens[4]).toBe(9410 - 3 * 94);
});

test("calls without usage are sized by the next report, or else by the rate seen so far", () => {
  const run = runInWords(logWith([1015, 1165, 1315, 0, 1615, 0]), { extends: "recorded" });
  expect(run.tokens.map((tokens) => Math.round(tokens / 5) * 5)).toEqual([
    1015, 1165, 1315, 1465, 1615, 1765,
  ]);
  expect(run.tokens.map((_, step) => accuracyAt(run, step))).toEqual([
    "exact",
    "exact",
    "exact",
    "calibrated",
    "exact",
    "calibrated",
  ]);
});

test("a capped result is cut to what its calibrated size allows", () => {
  const { run, tokens } = runInWords(logWith([20, 220, 420, 620]), {
    maxResultTokens: 100,
    trim: false,
  });
  expect(tokens[1]).toBe(20 + 2 + 100);
  expect(countWords(joinText(viewOf(run, 1).messages[2].parts))).toBe(50);
});

test("what a compaction added to the overhead belongs to the record alone", () => {
  const usage = (input_tokens) => ({ usage: { input_tokens } });
  const log = jsonl([
    typed("go"),
    reply("m1", [text("a")], usage(1001)),
    ...compaction("short"),
    reply("m2", [text("b")], usage(4001)),
  ]);
  const transcript = readTranscript(scratch({ "s.jsonl": log }));
  expect(hiddenOf(runInWords(transcript, { extends: "recorded" }))).toEqual([1000, 4000]);
  expect(hiddenOf(runInWords(transcript))).toEqual([1000, 1000]);
});

test("another model is estimated, but is still sent the hidden overhead", () => {
  const run = runInWords(logWith([5010, 5130]), { model: "gpt-4.1" });
  expect([accuracyOf(run), ...run.tokens]).toEqual(["estimated", 5010, 5110]);
});

test("where the run sent less than its log holds, only the record follows it down", () => {
  const log = logWith([10, 110, 210, 310, 40]);
  expect(runInWords(log, { extends: "recorded" }).tokens[4]).toBe(40);
  expect(runInWords(log, { extends: "full" }).tokens[4]).toBe(410);
});
