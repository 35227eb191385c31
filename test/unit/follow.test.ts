import {
  appendFileSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { Worker } from "node:worker_threads";
import { expect, test, vi } from "vitest";
import { WorkerClient } from "../../src/extension/worker-client";
import { readTranscript } from "../../src/node/read-transcript";
import { TranscriptFile } from "../../src/node/transcript-file";
import { say, user } from "../support/chat";
import { answer, jsonl, progress, reply, text, typed, use } from "../support/claude-code";
import { at, LINES } from "../support/logs";
import { callers, lastView, replayed } from "../support/read";
import { scratch } from "../support/scratch";

/** Follows as the worker does, each session taking over the counts of the one before. */
function follow(file) {
  const followed = new TranscriptFile(file);
  let latest;
  return Object.assign(followed, {
    append(text, to = file) {
      mkdirSync(dirname(to), { recursive: true });
      appendFileSync(to, text);
      followed.update();
      if (followed.transcript) latest = replayed(followed.transcript, latest?.session);
      return latest?.reports;
    },
  });
}

const whole = (file) => replayed(readTranscript(file)).reports;
const LOGS = [
  ...Object.entries(LINES).map(([format, records]) => [format, jsonl(records)]),
  ["a recording", readFileSync("test/fixtures/version-1.transcript.jsonl", "utf8")],
];

test.each(LOGS)("%s, followed line by line or in pieces, ends as if opened whole", (_, log) => {
  for (const pieces of [log.split(/(?<=\n)/), log.split(/(?=\n)/), log.match(/.{1,97}/gs)]) {
    const file = scratch({ "s.jsonl": "" });
    const followed = follow(file);
    expect(pieces.map((piece) => followed.append(piece)).at(-1)).toEqual(whole(file));
    expect(followed.fault).toBeUndefined();
  }
});

test("only what was appended is read, and half a line or character waits for the rest", () => {
  const file = scratch({ "s.jsonl": jsonl([user("go"), say("ok")]) });
  const followed = follow(file);
  followed.update();
  const [{ parts }] = followed.transcript.messages;
  expect(followed.update()).toBe(false);

  const line = Buffer.from(jsonl([user("é")]));
  followed.append(line.subarray(0, -4));
  expect(followed.transcript).toMatchObject({
    problems: [],
    unfinishedLine: 3,
    messages: { length: 2 },
  });
  followed.append(line.subarray(-4));
  expect(lastView(followed.transcript)).toEqual(["go", "ok", "é"]);
  expect(followed.transcript.messages[0].parts).toBe(parts);
});

test("a file that is rewritten, cut, replaced, deleted or restored is shown as it is", () => {
  const log = (...words) => jsonl(words.map(user));
  const file = scratch({ "s.jsonl": log("aa", "bb", "cc") });
  const followed = follow(file);
  const after = (change) => {
    change();
    followed.update();
    return lastView(followed.transcript).join(" ");
  };
  expect(after(() => {})).toBe("aa bb cc");
  expect(after(() => writeFileSync(file, log("aa", "bb", "xx", "dd")))).toBe("aa bb xx dd");
  expect(after(() => writeFileSync(file, log("aa", "bb")))).toBe("aa bb");
  expect(after(() => renameSync(scratch({ "new.jsonl": log("yy", "zz") }), file))).toBe("yy zz");
  expect(after(() => rmSync(file))).toBe("yy zz");
  expect(followed.fault.reason).toBe("no such file");
  expect(after(() => writeFileSync(file, log("new", "run")))).toBe("new run");
  expect(followed.fault).toBeUndefined();
});

test.each([
  ["in step", [0, 1, 2, 3, 4, 5, 6, 7, 8]],
  ["late", [0, 1, 2, 7, 8, 3, 4, 5, 6]],
  ["early", [3, 4, 0, 5, 6, 1, 2, 7, 8]],
])("sub-agents' files that grow %s end as if opened whole", (_, order) => {
  const file = scratch({ "s.jsonl": "" });
  const own = (id, record) => [
    { ...record, agentId: id },
    join(dirname(file), "s", "subagents", `agent-${id}.jsonl`),
  ];
  const task = (id) => use(id, "Task", { prompt: `do ${id}`, description: id });
  const writes = [
    [typed("go")],
    [reply("m1", [task("a"), task("b")])],
    [progress("a", typed("do a"))],
    own("a", typed("do a")),
    own("b", typed("do b")),
    own("b", reply("s1", [text("b done")])),
    own("a", reply("s2", [text("a done")])),
    [typed([answer("a", "A"), answer("b", "B")])],
    [reply("m2", [text("ok")])],
  ];
  const followed = follow(file);
  const reports = order.map((second) => {
    const [record, to] = writes[second];
    return followed.append(jsonl([{ ...record, timestamp: at(second) }]), to);
  });
  expect(reports.at(-1)).toEqual(whole(file));
  expect(callers(followed.transcript)).toEqual(["main", "b", "a", "main"]);
});

test.each([
  ["process.exit(3)", "it ended with status 3"],
  ["throw new Error('broken')", "broken"],
  ["for (const kept = []; ; ) kept.push({})", "it ran out of memory"],
])("a worker that dies of `%s` fails its calls, and says why once", async (script, reason) => {
  const onDeath = vi.fn();
  const thread = new Worker(script, { eval: true, resourceLimits: { maxOldGenerationSizeMb: 32 } });
  const exited = new Promise((resolve) => thread.on("exit", resolve));
  await expect(new WorkerClient({}, onDeath, thread).call("count")).rejects.toThrow(reason);
  await exited;
  expect(onDeath).toHaveBeenCalledOnce();
});
