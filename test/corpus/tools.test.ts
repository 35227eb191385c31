import { readFileSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { cli } from "../support/cli";
import { definitionFaults } from "../support/definitions";
import { scratch } from "../support/scratch";
import { corpusFile, manifest } from "./corpus";

vi.setConfig({ testTimeout: 60_000 });

test.each(manifest.filter(({ format }) => ["openapi", "mcp-tools"].includes(format)))(
  "$file converts to valid definitions",
  ({ file }) => {
    const { tools } = cli("tools", corpusFile(file), "--json").json();
    expect(tools.length).toBeGreaterThan(2);
    expect(definitionFaults(tools)).toEqual([]);
  },
);

test("binding Xero-Tenant-Id removes it from every Xero tool", () => {
  const spec = corpusFile("openapi/xero-projects.yaml");
  const policy = scratch({
    "p.json": { tools: { bind: { "Xero-Tenant-Id": { env: "TENANT" } } } },
  });
  const [before, after] = [
    cli("tools", spec, "--json").json(),
    cli("tools", spec, "--json", "--policy", policy).json(),
  ];
  expect(
    before.tools.every(({ parameters }) => parameters.required.includes("Xero-Tenant-Id")),
  ).toBe(true);
  expect(after.tools).toHaveLength(before.tools.length);
  expect(JSON.stringify(after.tools)).not.toContain("Xero-Tenant-Id");
  expect(after.tokensAfter).toBeLessThan(after.tokensBefore);
});

test("the airline policy saves 60% of tool traffic, and keeps every value that a later call uses", () => {
  const run = corpusFile("openai-chat/tau-airline-run52.json");
  const policy = scratch({
    "p.json": readFileSync("docs/examples/airline.context-policy.json", "utf8").replace(
      '"tools"',
      '"trim": false, "tools"',
    ),
  });
  const { traffic, unmatched } = cli("tools", run, "--json", "--policy", policy).json();
  expect(1 - traffic.after / traffic.before).toBeGreaterThanOrEqual(0.6);
  expect(unmatched).toEqual([]);

  const [whole, shaped] = ["full", policy].map(
    (each) => cli("view", run, "--policy", each).json().messages,
  );
  const valuesIn = (text) => new Set(text.match(/\w[\w-]+/g));
  const returnedBefore = (messages, at) =>
    valuesIn(
      messages
        .slice(0, at)
        .flatMap(({ role, content }) => (role === "tool" ? [content] : []))
        .join(" "),
    );
  const lost = whole.flatMap(({ tool_calls = [] }, at) => {
    // `think` takes prose, not values.
    const args = tool_calls
      .filter((call) => call.function.name !== "think")
      .map((call) => call.function.arguments.replace(/"\w+":/g, ""));
    const [had, has] = [returnedBefore(whole, at), returnedBefore(shaped, at)];
    return [...valuesIn(args.join(" "))].filter((value) => had.has(value) && !has.has(value));
  });
  expect(lost).toEqual([]);
});
