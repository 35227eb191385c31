import { appendFileSync, readFileSync } from "node:fs";
import { get_encoding } from "tiktoken";
import { readTranscript } from "../../src/node/read-transcript";
import { counterFor } from "../../src/node/tokenizer";
import { TranscriptFile } from "../../src/node/transcript-file";
import { user } from "../support/chat";
import { jsonl } from "../support/claude-code";
import { AS_LOGGED, run, sizeOf, writeRun } from "./inputs";
import { print, time } from "./timing";

const parseOnly = (file) =>
  readFileSync(file, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

export async function benchReading() {
  for (const cycles of [500, 5000]) {
    const messages = run(cycles);
    for (const [format, asLogged] of Object.entries(AS_LOGGED)) {
      const file = writeRun("log.jsonl", asLogged(messages));
      print(
        `Read ${sizeOf(file)} of ${format}`,
        await time(() => readTranscript(file)),
        "JSON.parse",
        await time(() => parseOnly(file)),
      );
    }
    const file = writeRun("log.jsonl", messages);
    const followed = new TranscriptFile(file);
    const append = () => {
      appendFileSync(file, jsonl([user("more")]));
      followed.update();
    };
    print(
      `Read one more line of ${sizeOf(file)}`,
      await time(append, { warmUps: 1 }),
      "reading it all",
      await time(() => readTranscript(file)),
    );
  }
}

/** Plain tiktoken takes quadratic time on these, so it is given a twenty-fifth as much. */
export async function benchCounting() {
  const plain = get_encoding("o200k_base");
  const count = counterFor("o200k_base");
  const chinese = (length, seed) =>
    Array.from({ length: length / 3 }, (_, at) =>
      String.fromCharCode(0x4e00 + ((at * at + seed) % 19_997)),
    ).join("");
  const RUNS = {
    "one letter": (bytes) => "a".repeat(bytes),
    spaces: (bytes) => " ".repeat(bytes),
    "unbroken Chinese": chinese,
  };
  for (const [name, make] of Object.entries(RUNS)) {
    const short = make(40_000, 0);
    const baseline = await time(() => plain.encode_ordinary(short), { runs: 1 });
    for (const megabytes of [1, 10]) {
      const text = make(megabytes * 1e6, megabytes);
      print(
        `Count ${megabytes} MB of ${name}`,
        await time(() => count(text), { runs: 1 }),
        "plain tiktoken on 40 KB",
        baseline,
      );
    }
  }
}
