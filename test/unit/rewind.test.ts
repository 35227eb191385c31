import fc from "fast-check";
import { expect, test } from "vitest";
import { joinText } from "../../src/transcript/parts";
import { replayWords, words } from "../support/chat";
import { codex, item } from "../support/logs";
import { readFromText } from "../../src/readers/document";
import { jsonl } from "../support/claude-code";

/** Each word is a turn of that name, and each number rolls back so many turns. */
function run(...events) {
  const records = events.flatMap((event) =>
    typeof event === "number"
      ? codex.event({ type: "thread_rolled_back", num_turns: event })
      : [
          item.user(event),
          item.call(event),
          item.output(event, words(20, `${event}-result`)),
          item.say(`${event}-reply`),
        ].map(codex.item),
  );
  return readFromText(jsonl([...records, codex.item(item.user("end"))]), "s.jsonl");
}

const write = ({ previous, entries }) =>
  [
    previous,
    ...entries.filter(({ source }) => source.typed).map(({ message }) => joinText(message.parts)),
  ]
    .filter(Boolean)
    .join("+");

test("a rewind is no burst, and the calls before it keep their views", () => {
  const replay = replayWords(run("a", "b", 1));
  expect(replay.view(3)).toEqual(["a", "{}", "a-result", "a-reply", "b"]);
  expect(replay.view()).toEqual(["a", "{}", "a-result", "a-reply", "end"]);
  expect(replay.when("removedNow")).toEqual([]);
});

test("protection passes from an abandoned message to the one that takes its place", () => {
  const replay = replayWords(run("a", 1, "b", "c", "d"), { window: 40, maxResultTokens: false });
  expect(replay.view()[0]).toBe("b");
});

test("a summary is written again without the branch", () => {
  const summarised = (...events) =>
    replayWords(run(...events), { extends: "summary" }, { write }).view();
  expect(summarised("a", "b", "c", "d")[0]).toBe("a+b+c");
  expect(summarised("a", "b", "c", "d", 3)).toEqual(["a", "end"]);
  expect(summarised("a", "b", "c", 3)).toEqual(["end"]);
});

test("under any policy, no later view holds a word of an abandoned turn, and its size adds up", () => {
  const events = fc.array(fc.option(fc.integer({ min: 1, max: 3 }), { freq: 2 }), {
    maxLength: 14,
  });
  const policies = fc.record({
    extends: fc.constantFrom("bursty", "recent", "summary", "full", "recorded"),
    window: fc.integer({ min: 60, max: 300 }),
    protect: fc.constantFrom([], [{ role: "user" }], [{ tool: "shell", latest: 1 }]),
  });
  fc.assert(
    fc.property(events, policies, (choices, policy) => {
      const transcript = run("t.", ...choices.map((turns, at) => turns ?? `t${at}.`));
      const { messagesAt, outcomes, sizes } = replayWords(transcript, policy, { write });
      const shown = joinText(messagesAt(outcomes.length - 1).flatMap(({ parts }) => parts));
      for (const { parts } of transcript.messages.filter(({ typed, rewound }) => typed && rewound))
        expect(shown).not.toContain(joinText(parts));
      outcomes.forEach(({ tokens }, step) =>
        expect(messagesAt(step).reduce((sum, message) => sum + sizes.message(message), 0)).toBe(
          tokens,
        ),
      );
    }),
    { seed: 7, numRuns: 500 },
  );
});
