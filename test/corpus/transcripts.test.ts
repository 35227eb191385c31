import { appendFileSync, readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { viewOf } from "../../src/replay/replay";
import { readTranscript } from "../../src/node/read-transcript";
import { counterFor } from "../../src/node/tokenizer";
import { TranscriptFile } from "../../src/node/transcript-file";
import { PRESET_NAMES } from "../../src/policy/schema";
import { Session } from "../../src/replay/session";
import { WRITERS } from "../../src/writers/writers";
import { policyOf } from "../support/chat";
import { replayed } from "../support/read";
import { scratch } from "../support/scratch";
import { faultsIn } from "../support/valid-request";
import { corpusFile, manifest, transcripts } from "./corpus";

vi.setConfig({ testTimeout: 300_000 });

/** Its fork repeats two calls of its parent's, which the manifest counts again. */
const REPEATED_CALLS = { "codex-rollout/three-headers.jsonl": 2 };

describe.each(transcripts)("$file", ({ file, format, model_calls, tool_calls }) => {
  const path = corpusFile(file);

  test("opens with the manifest's number of calls", () => {
    const transcript = readTranscript(path);
    // The manifest counts each file alone, and leaves out what progress lines repeat.
    const lines = readFileSync(path, "utf8").split("\n");
    const isCounted = ({ place }) =>
      place.file === path && !lines[place.line - 1]?.includes('"type":"agent_progress"');
    const replies = transcript.cycles.flatMap(({ reply }) => reply ?? []).filter(isCounted);
    expect(transcript).toMatchObject({ format, problems: [] });
    if (model_calls !== "unknown")
      expect(replies).toHaveLength(Number(model_calls) - (REPEATED_CALLS[file] ?? 0));
    expect(
      replies.flatMap(({ parts }) => parts.filter(({ kind }) => kind === "call")),
    ).toHaveLength(Number(tool_calls));
  });

  test("exports a valid request at every cycle, under each preset and a small window", () => {
    const session = new Session(readTranscript(path), counterFor);
    const faults = new Set();
    // A file that is one request keeps whatever its caller put in it.
    const { dialect, body } = session.transcript.request ?? {};
    const given = body ? [...faultsIn(dialect, body)] : [];
    for (const policy of PRESET_NAMES.flatMap((preset) => [
      { extends: preset },
      { extends: preset, window: 6000 },
      { extends: preset, window: 60_000 },
    ])) {
      for (const run of session.replay(policyOf(policy)).agents) {
        for (const step of run.outcomes.keys()) {
          const view = viewOf(run, step);
          for (const [as, write] of Object.entries(WRITERS)) {
            for (const fault of faultsIn(as, write(view)))
              if (as !== dialect || !given.includes(fault))
                faults.add(`${JSON.stringify(policy)} ${as}: ${fault}`);
          }
        }
      }
    }
    expect([...faults]).toEqual([]);
  });
});

test.each(manifest.filter((row) => !transcripts.includes(row) && row.format !== "token-pairs"))(
  "$file is refused rather than misread",
  ({ file }) => {
    expect(() => readTranscript(corpusFile(file))).toThrow(/unknown format|invalid JSON/);
  },
);

test.each(transcripts.filter(({ file }) => file.endsWith(".jsonl")))(
  "$file, followed line by line, ends as if opened whole",
  ({ file }) => {
    const copy = scratch({ "s.jsonl": "" });
    const followed = new TranscriptFile(copy);
    for (const line of readFileSync(corpusFile(file), "utf8").split(/(?<=\n)/)) {
      appendFileSync(copy, line);
      followed.update();
    }
    expect(replayed(followed.transcript).reports).toEqual(replayed(readTranscript(copy)).reports);
  },
);
