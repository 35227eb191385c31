import { describe, expect, test } from "vitest";
import { toolReport } from "../../src/analysis/reports/tool-report";
import { viewOf } from "../../src/replay/replay";
import { parsePolicy } from "../../src/policy/parse";
import { settingsFor } from "../../src/policy/resolve";
import { unbindArguments, unbindSchema } from "../../src/tools/bind";
import { outline } from "../../src/tools/outline";
import { select } from "../../src/tools/select";
import { WRITERS } from "../../src/writers/writers";
import { call, policyOf, result, say, user, words } from "../support/chat";
import { cli, SAMPLE } from "../support/cli";
import { runInWords } from "../support/word-model";

describe("bind", () => {
  const line = { type: "object", properties: { tenant: {}, sku: {} }, required: ["tenant", "sku"] };
  const schema = {
    type: "object",
    properties: { tenant: {}, lines: { type: "array", items: { $ref: "#/$defs/line" } } },
    required: ["tenant"],
    $defs: { line },
  };

  test("a name leaves the schema and its required lists at every depth", () => {
    expect(unbindSchema(schema, ["tenant"]).schema).toEqual({
      type: "object",
      properties: {
        lines: {
          type: "array",
          items: { type: "object", properties: { sku: {} }, required: ["sku"] },
        },
      },
      required: [],
    });
  });

  test("a schema with definitions keeps a bound that is too large for a double", () => {
    const id = { type: "integer", maximum: 2n ** 63n - 1n };
    const rest = { properties: { id, other: { $ref: "#/$defs/id" } }, $defs: { id } };
    const whole = { ...rest, properties: { tenant: {}, ...rest.properties } };
    expect(unbindSchema(whole, ["tenant"]).schema).toEqual(rest);
  });

  test.each([
    ["tenant", '{"lines":[{"sku":12345678901234567891}]}'],
    ["$.tenant", '{"lines":[{"tenant":"t","sku":12345678901234567891}]}'],
    ["lines[*].tenant", '{"tenant":"t","lines":[{"sku":12345678901234567891}]}'],
  ])("%s is cut from the arguments' own text", (name, expected) => {
    expect(
      unbindArguments('{"tenant": "t", "lines": [{"tenant": "t", "sku": 12345678901234567891}]}', [
        name,
      ]).json,
    ).toBe(expected);
  });

  test("an agent's binding replaces the shared one whole", () => {
    const { policy } = policyOf({
      tools: { bind: { a: { env: "A" } } },
      agents: { x: { tools: { bind: { a: { value: 1 } } } } },
    });
    expect(settingsFor(policy, "x").tools.bind).toEqual({ a: { value: 1 } });
  });
});

describe("select", () => {
  const order =
    '{ "id": 12345678901234567891, "total": 1.50, "lines": [{ "sku": "a", "n": 1 }, { "sku": "b", "n": 9 }], "log": { "x": [1] } }';

  test.each([
    [["$.lines[*].sku", "$.id"], '{"id":12345678901234567891,"lines":[{"sku":"a"},{"sku":"b"}]}'],
    [["$.lines[?@.n > 5]", "$.total"], '{"total":1.50,"lines":[{"sku":"b","n":9}]}'],
    [["$..x"], '{"log":{"x":[1]}}'],
    [["$.missing"], "{}"],
  ])("%j keeps the original shape, order and numbers", (paths, json) => {
    expect(select(order, paths).json).toBe(json);
  });

  test.each(["Error: no such order", "{broken", '{"id": 1}\nnot JSON'])(
    "%j passes through",
    (text) => {
      expect(select(text, ["$.id"])).toBeUndefined();
    },
  );

  test.each([
    ['{"id": 1, "errors": ["late"], "ssn": 1}', '{"id":1,"errors":["late"]}'],
    ['{"id": 1, "code": 415, "ssn": 1}', '{"id":1}'],
    ['\ufeff{"id": 1, "ssn": 1}', '{"id":1}'],
    ['{"id": 1, "ssn": 1}\r\n\r\n{"id": 2, "ssn": 2}\n', '{"id":1}\n{"id":2}'],
  ])("of %j, only what is selected or tells of a failure is kept", (text, json) => {
    expect(select(text, ["$.id"]).json).toBe(json);
  });

  test.each(['{"error": {"code": 7}, "hint": 1}', '{"status": 404, "message": "gone"}'])(
    "the failure %s, in which nothing matches, is kept whole",
    (json) => expect(select(json, ["$.id"])).toMatchObject({ json, hasFailure: true }),
  );

  test("neither the length nor the depth of a result lets other fields through", () => {
    const long = JSON.stringify(Array.from({ length: 140_000 }, (_, id) => ({ id, ssn: 1 })));
    expect(select(long, ["$[*].id"]).json).toBe(long.replaceAll(',"ssn":1', ""));
    const nested = (depth) => `${"[".repeat(depth)}{"id":1,"ssn":1}${"]".repeat(depth)}`;
    expect(select(nested(80), ["$..id"]).json).toBe(nested(80).replace(',"ssn":1', ""));
    expect(select(nested(9000), ["$..id"]).json).toMatch(/^\{"error":"The result was withheld/);
  });

  test.each([
    ['match(@, "([a-z]+ ?)+")', ["an order"]],
    ['search(@, "(a+)+!")', [`${"a".repeat(200)}!`]],
    ['match(@, "\\\\p{Lu}.[0-9]")', ["É.1"]],
    ['match(@, "(")', []],
  ])("%s follows I-Regexp without backtracking", (filter, kept) => {
    const list = JSON.stringify(["an order", `${"a".repeat(200)}!`, "É.1", "É\r1", 7]);
    expect(JSON.parse(select(list, [`$[?${filter}]`]).json)).toEqual(kept);
  });

  test("a bad path names its place in the policy", () => {
    expect(() =>
      parsePolicy('{"tools": {"each": {"a": {"select": [\n"$.ok", "$.["]}}}}', "p.json"),
    ).toThrow(/^p\.json:2:9: tools\.each\.a\.select\[1\]: invalid JSONPath/);
  });
});

test("a page is outlined by its headings, text, links, forms and controls", () => {
  const page = `<!DOCTYPE html><title>Shop</title><style>p{}</style><script>var a</script><h2>Your <b>cart</b></h2><p>Two items &amp; a gift.</p>
    <a href="/pay">Pay</a><form action="/coupon"><label for="c">Coupon</label><input id="c" name="code" required>
    <input type="hidden" value="csrf"><input type="password" name="pin" value="1234"><select name="size"><option>S</option></select></form><button disabled>Help</button>`;
  expect(JSON.parse(outline(page))).toEqual({
    title: "Shop",
    headings: ["## Your cart"],
    links: [{ text: "Pay", href: "/pay" }],
    forms: [
      {
        action: "/coupon",
        controls: [
          { type: "input", id: "c", name: "code", label: "Coupon", required: true },
          { type: "password", name: "pin" },
          { type: "select", name: "size", options: ["S"] },
        ],
      },
    ],
    controls: [{ type: "button", label: "Help", disabled: true }],
    text: "Two items & a gift. Pay",
  });
  expect(outline("a < b")).toBeUndefined();
});

test("an outline leaves out what a person cannot see, however the page begins", () => {
  const comments = "<!-- a licence -->\n".repeat(200);
  const page = `${comments}<meta charset="utf-8"><p style="color: red; DISPLAY: none">gone</p>
    <input type=" PASSWORD" value="a"><input type="Hidden" value="b"><input autocomplete="current-password" value="c">`;
  expect(outline(page)).toBe('{"controls":[{"type":"password"},{"type":"input"}]}');
  expect(outline(`${comments}<svg></svg>`)).toBeUndefined();
});

describe("a preview", () => {
  const tools = ["get", "debug"].map((name) => ({
    type: "function",
    function: {
      name,
      parameters: { type: "object", properties: { key: {}, id: {} }, required: ["key"] },
    },
  }));
  const messages = [
    user("go"),
    call("a", "get", '{"key": "sk-recorded", "id": 1}'),
    result("a", JSON.stringify({ status: `ok for sk-recorded ${words(40)}`, noise: words(200) })),
    say("I used sk-recorded."),
    user("thanks"),
  ];
  const rules = {
    bind: { key: { env: "PATH" } },
    each: { get: { select: ["$.status", "$.nothing"] }, debug: { hide: true }, gone: {} },
  };

  test.each(Object.keys(WRITERS))(
    "as %s holds neither a bound secret nor its echoes, and never reads the environment",
    (format) => {
      const { session, run } = runInWords({ tools, messages }, { tools: rules });
      const request = JSON.stringify(WRITERS[format](viewOf(run, 2)));
      expect(request).not.toMatch(/sk-recorded|noise|debug|key/);
      expect(request).toContain("ok for [bound]");
      expect(request).not.toContain(process.env.PATH);
      expect(JSON.stringify(session.transcript.messages[2].raw)).toContain("noise");
    },
  );

  test("caps what is left after selecting, and full is not shaped", () => {
    const { run } = runInWords({ tools, messages }, { tools: rules, maxResultTokens: 20 });
    expect(WRITERS.openai(viewOf(run, 2)).messages[2].content).toMatch(
      /^\{"status":"ok for \[bound\][^]*cut from 43 tokens/,
    );
    expect(run.full.outcomes[2].call.tools).toHaveLength(2);
  });

  test("reports rules that match nothing", () => {
    const { run } = runInWords({ tools, messages }, { tools: rules });
    expect(toolReport(run).unmatched).toEqual([
      "tools.each.get.select: $.nothing never matches",
      'tools.each: there is no tool "gone"',
    ]);
  });
});

test("suggestions name constant parameters, unused fields, idle tools and calls that come together", () => {
  const round = (n) => [
    call("a", "find", `{"apiKey": "k-1", "q": "item ${n}"}`),
    result("a", `{"sku": "SKU${n}", "etag": "e${n}e"}`),
    call("b", "buy", `{"sku": "SKU${n}"}`),
    result("b", "ok"),
    call("c", `other${n}`),
    result("c", "ok"),
  ];
  const { run } = runInWords({
    tools: [{ type: "function", function: { name: "idle" } }],
    messages: [user("go"), ...[1, 2, 3].flatMap(round)],
  });
  const byKind = Object.fromEntries(
    toolReport(run).suggestions.map(({ kind, tool, edit }) => [kind, [tool, edit?.value]]),
  );
  expect(byKind).toEqual({
    "constant-parameter": ["find", { env: "API_KEY" }],
    "unused-fields": ["find", ["$.sku"]],
    "never-called": ["idle", true],
    "always-together": ["find", undefined],
  });
});

test("a field that holds an integer too large for a double is listed with all its digits", () => {
  const id = "1234567890123456789";
  const { run } = runInWords({
    messages: [user("go"), call("a", "post"), result("a", `{"id": ${id}}`), say(`It is ${id}.`)],
  });
  expect(toolReport(run).tools[0].fields).toEqual([
    { path: "$.id", example: id, isUsedLater: true },
  ]);
});

test("the command shows the sample's saving", { timeout: 30_000 }, () => {
  const args = ["tools", SAMPLE, "--policy", "docs/examples/shop-tools.context-policy.json"];
  const { tools, tokensBefore, tokensAfter, traffic, unmatched } = cli(...args, "--json").json();
  expect(JSON.stringify(tools)).not.toContain("runId");
  expect(tokensAfter).toBeLessThan(tokensBefore);
  expect(traffic.after / traffic.before).toBeLessThan(0.4);
  expect(unmatched).toEqual([]);
  expect(cli(...args).stdout).toMatch(/\d\d% saved[^]*list_bugs is never called/);
});
