import { expect, test } from "vitest";
import { applyPolicy } from "../../src/index";

test("context editing leaves a screenshot in the shape that it must have", async () => {
  const action = { type: "click", button: "left", x: 1, y: 2 };
  const output = { type: "computer_screenshot", image_url: "https://shop.test/shot.png" };
  const input = [
    { role: "user", content: "go" },
    { type: "computer_call", id: "cu_1", call_id: "a", action, pending_safety_checks: [] },
    { type: "computer_call_output", call_id: "a", output },
    { type: "function_call", call_id: "b", name: "look", arguments: '{"to":1}' },
    { type: "function_call_output", call_id: "b", output: "text" },
  ];
  const clear = { trigger: 0, keep: 0, arguments: true, placeholder: "gone" };
  const policy = { extends: "anthropic-context-editing", clear };
  const sent = await applyPolicy({ model: "gpt-4o", input }, { format: "responses", policy });
  expect(sent.input.slice(0, 3)).toEqual(input.slice(0, 3));
  expect(sent.input[4].output).toBe("gone");
});
