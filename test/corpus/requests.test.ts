/** Requests that providers answered with 200. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { applyPolicy } from "../../src/index";
import { counterFor } from "../../src/node/tokenizer";
import { followedBy } from "../../src/readers/exchanges/prompt";
import { withoutMarks } from "../../src/transcript/marks";
import { WRITERS } from "../../src/writers/writers";
import { LISTS, prolonged, viewed } from "../support/requests";
import { typeFaultsIn } from "../support/sdk-types";
import { faultsIn } from "../support/valid-request";
import { logsRoot } from "./logs";

const folder = join(logsRoot, "accepted-requests");
const requestsIn = (format) =>
  readFileSync(join(folder, `${format}.jsonl`), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).request);

const TRIMS = { trim: { afterCycles: 1, placeholder: "x" } };
const POLICIES = [
  TRIMS,
  { trim: { ...TRIMS.trim, arguments: true }, maxResultTokens: 16 },
  { extends: "recent", rolling: { high: 101, low: 101 } },
  { extends: "summary" },
];

describe.runIf(existsSync(folder)).each(["openai", "responses", "anthropic", "gemini"])(
  "%s",
  (format) => {
    test.each(["full", "recorded"])("each comes back to the letter under %s", (preset) => {
      for (const request of requestsIn(format))
        expect(JSON.stringify(viewed(format, request, { extends: preset }))).toBe(
          JSON.stringify(request),
        );
    });

    test("each comes back from a live policy that has nothing to do", async () => {
      const options = { format, model: "gemini-3.5-flash", policy: { trim: false } };
      for (const request of requestsIn(format))
        expect(await applyPolicy(request, options)).toBe(request);
    });

    test("a live policy edits each just as view does", async () => {
      const policy = { trim: { ...TRIMS.trim, arguments: true }, cache: { breakpoints: "none" } };
      for (const request of requestsIn(format).filter((each) => !followedBy(each))) {
        const given = prolonged(format, request);
        const sent = await applyPolicy(given, { format, policy, model: "gemini-3.5-flash" });
        const written = viewed(format, given, policy, counterFor);
        expect(sent[LISTS[format]]).toEqual(written[LISTS[format]]);
      }
    });

    test("trimming changes results, and nothing else", () => {
      let trimmed = 0;
      const withoutResults = function (key, value) {
        return ["output", "response"].includes(key) || (key === "parts" && "response" in this)
          ? undefined
          : value?.role === "tool" || value?.type === "tool_result"
            ? { ...value, content: typeof value.content }
            : value;
      };
      const [whole, outline] = [undefined, withoutResults].map((replacer) => (request) => {
        const entries = Object.entries(request).map(([key, value]) => [key, withoutMarks(value)]);
        return JSON.stringify(entries, replacer);
      });
      for (const request of requestsIn(format).map((each) => prolonged(format, each))) {
        const written = viewed(format, request, { ...TRIMS, cache: { breakpoints: "none" } });
        expect(outline(written)).toBe(outline(request));
        if (whole(written) !== whole(request)) trimmed++;
      }
      expect(trimmed).toBeGreaterThan(10);
    });

    test("each still meets its SDK's types when trimmed, rolled or summarised", async () => {
      const cases = requestsIn(format)
        .flatMap((request) => [request, prolonged(format, request)])
        .flatMap((given) =>
          POLICIES.map((policy) => ({ format, given, written: viewed(format, given, policy) })),
        );
      for (const { given } of cases.filter((_, at) => at % POLICIES.length === 0)) {
        const options = { format, model: "gemini-3.5-flash", policy: TRIMS };
        cases.push({ format, given, written: await applyPolicy(given, options) });
      }
      expect(cases.every(({ written }) => written[LISTS[format]].length > 0)).toBe(true);
      expect(typeFaultsIn(cases)).toEqual([]);
    }, 120_000);

    test("each is a valid request for every other provider", () => {
      for (const request of requestsIn(format))
        for (const other of Object.keys(WRITERS).filter((each) => each !== format)) {
          const written = viewed(other, request, { extends: "full" });
          const faults = faultsIn(other, written);
          expect(faults, `${other} ${JSON.stringify(written)}`).toEqual([]);
        }
    });
  },
);
