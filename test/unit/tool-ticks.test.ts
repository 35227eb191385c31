import { expect, test } from "vitest";
import { suggestedBinding } from "../../src/tools/suggested-binding";
import { keeping } from "../../webview/tools/keep";
import { call, result, say, user } from "../support/chat";
import { inspect } from "../support/inspection";

const run = [
  user("look up order-1 and order-2"),
  ...["order-1", "order-2"].flatMap((key) => [
    call(key, "look", JSON.stringify({ key })),
    result(key, JSON.stringify({ item: { key, size: 2 } })),
  ]),
  say("done"),
];

function under(rule) {
  const { worker, position } = inspect(run, { tools: { each: { look: rule } } });
  const sent = (index) => worker.textOf({ kind: "message", index }, position(3), "main").trim();
  return { ...worker.tools("main").tools[0], sent };
}

test("fields are unticked one by one, down to none", () => {
  let select = ["$.item"];
  for (const at of [0, 1]) {
    const { fields } = under({ select });
    select = keeping(fields[at], false, fields, select).value;
  }
  const { fields, sent } = under({ select });
  expect(fields.map(({ keptBy }) => keptBy)).toEqual([undefined, undefined]);
  expect(sent(2)).toBe("{}");
});

test("binding a parameter that varies blanks nothing else", () => {
  const [parameter] = under({}).parameters;
  const { sent } = under({ bind: { key: suggestedBinding(parameter) } });
  expect(sent(1)).not.toContain("order-1");
  expect(sent(0)).toBe("look up order-1 and order-2");
});

test.each([
  ["apiKey", { env: "API_KEY" }],
  ["x-auth-token", { env: "X_AUTH_TOKEN" }],
  ["keyword", { value: "v" }],
  ["author", { value: "v" }],
  ["max_tokens", { value: "v" }],
])("a constant %s is bound as %j", (name, binding) => {
  expect(suggestedBinding({ name, constant: "v", varies: false })).toEqual(binding);
});
