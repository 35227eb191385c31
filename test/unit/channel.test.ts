import { expect, test } from "vitest";
import { Channel } from "../../src/base/channel";
import { InputError } from "../../src/base/error";
import { latestOnly } from "../../src/base/latest-only";

function connect(handlers) {
  const near = new Channel((packet) => far.receive(structuredClone(packet)));
  const far = new Channel((packet) => near.receive(structuredClone(packet)), handlers);
  return near;
}

test("a call settles with its result, its error or the channel's end", async () => {
  const channel = connect({
    add: (a, b) => a + b,
    refuse: () => Promise.reject(new InputError({ file: "a.json", line: 3 }, "bad")),
    hang: () => new Promise(() => {}),
  });
  expect(await channel.call("add", 1, 2)).toBe(3);
  await expect(channel.call("refuse")).rejects.toMatchObject({
    message: "a.json:3: bad",
    place: { line: 3 },
  });
  const hanging = channel.call("hang");
  channel.close(new Error("gone"));
  await expect(hanging).rejects.toThrow("gone");
  await expect(channel.call("add", 1, 2)).rejects.toThrow("gone");
});

test("requests made while a task runs become one more run, on the newest state", async () => {
  const seen = [];
  let state = 0;
  const request = latestOnly(async () => void seen.push(await state));
  await Promise.all([1, 2, 3, 4].map((next) => ((state = next), request())));
  expect(seen).toEqual([1, 4]);
});
