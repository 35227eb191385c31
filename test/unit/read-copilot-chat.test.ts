import { expect, test } from "vitest";
import { titleOf } from "../../src/transcript/title";
import { read } from "../support/chat";
import { copilotRequest } from "../support/logs";
import { inputKinds, inputTokens } from "../support/read";

const open = (request, fields = {}) =>
  read({ requests: [{ ...copilotRequest, ...request }], ...fields });

test("usage may be on the request itself", () => {
  expect(inputTokens(open({ promptTokens: 420, result: { metadata: {} } }))).toEqual([420]);
});

test("the editor's state and reminders are not what a person typed", () => {
  const metadata = {
    renderedGlobalContext: [{ text: "a workspace with the following folders:\n- /home/a/shop \n" }],
    renderedUserMessage: [
      { text: "<context>\nToday\n</context>\n<userRequest>\nFix it\n</userRequest>\nBe brief." },
    ],
  };
  const transcript = open({ result: { metadata } });
  expect(inputKinds(transcript)).toEqual(["environment", "typed", "reminder"]);
  expect([titleOf(transcript), transcript.project]).toEqual(["Fix it", "/home/a/shop"]);
  expect(open({}, { customTitle: "Checkout" }).title).toBe("Checkout");
});
