import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { expect, onTestFinished, test, vi } from "vitest";
import * as z from "zod";
import { createContext } from "../../src";
import { httpRequest } from "../../src/library/http";
import { readToolFile } from "../../src/node/read-tools";
import { call, result, user } from "../support/chat";
import { definitionFaults } from "../support/definitions";
import { listen } from "../support/provider";
import { replayedRequests } from "../support/replayed";
import { scratch } from "../support/scratch";

vi.setConfig({ testTimeout: 30_000 });

const SPEC = `openapi: 3.0.3
servers: [{ url: "https://{host}/v1", variables: { host: { default: example.com } } }]
security: [{ token: [] }]
paths:
  /orders/{id}:
    parameters:
      - $ref: "#/components/parameters/Tenant"
      - { name: id, in: path, schema: { type: string } }
    put:
      operationId: orders.update
      summary: Updates an order
      parameters: [{ name: tag, in: query, schema: { type: array, items: { type: string } } }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "shared/models.json#/Order"
                - { required: [note], properties: { audit: { properties: { runId: { type: integer } } } } }
components:
  securitySchemes: { token: { type: http, scheme: bearer } }
  parameters:
    Tenant: { name: X-Tenant, in: header, required: true, schema: { type: string } }
`;
const MODELS = {
  Order: {
    type: "object",
    properties: {
      note: { type: "string", nullable: true, example: "x" },
      etag: { readOnly: true },
      parent: { $ref: "#/Order" },
    },
  },
};

test("an operation becomes a compact definition, through shared parameters, allOf, recursion and neighbours", () => {
  const tools = readToolFile(scratch({ "api.yaml": SPEC, "shared/models.json": MODELS }));
  expect(definitionFaults(tools)).toEqual([]);
  expect(tools[0]).toMatchObject({
    name: "orders_update",
    description: "Updates an order",
    http: { server: "https://example.com/v1" },
  });
  expect(tools[0].parameters).toEqual({
    type: "object",
    properties: {
      "X-Tenant": { type: "string" },
      id: { type: "string" },
      tag: { type: "array", items: { type: "string" } },
      note: { type: ["string", "null"] },
      parent: { type: "object" },
      audit: { type: "object", properties: { runId: { type: "integer" } } },
    },
    required: ["X-Tenant", "id", "note"],
  });
});

test.each([
  [
    "parameters/Tenant",
    "parameters/Tenent",
    /api\.yaml:7:15: .*\$ref: nothing is found at #\/components\/parameters\/Tenent/,
  ],
  ["shared/models.json", "https://example.com/models.json", /api\.yaml:19:25: .*is not fetched/],
  ["shared/models.json", "absent.json", /api\.yaml:19:25: .*absent\.json: no such file/],
  ["in: path", "in: body", /api\.yaml:8:9: .*a parameter needs/],
  ["summary: Updates", "summary: [Updates", /api\.yaml:12:\d+: invalid YAML/],
  ["3.0.3", "2.0.0", /api\.yaml:1:10: openapi: OpenAPI 2\.0\.0 is not read/],
])("a spec with %s as %s names the file and place", (sound, broken, message) => {
  expect(() =>
    readToolFile(
      scratch({ "api.yaml": SPEC.replace(sound, broken), "shared/models.json": MODELS }),
    ),
  ).toThrow(message);
});

/** One call by the model, run as an agent would run it. Returns all that the model's side ever held. */
async function roundTrip(policy, options, [tool, args], run) {
  const record = join(dirname(policy), "run.transcript.jsonl");
  const context = createContext({ format: "openai", model: "gpt-4o", policy, record, ...options });
  context.append(user("go"));
  const requests = [await context.request()];
  context.append(call("a", tool, args));
  context.append(result("a", await run(context.prepareCall({ name: tool, arguments: args }))));
  requests.push(await context.request());
  const sent = requests.map((request) => JSON.stringify(request));
  for (const replayedUnder of ["recorded", policy])
    expect(replayedRequests(record, replayedUnder)).toEqual(sent);
  return { context, last: requests[1], sent: sent.join(), recorded: readFileSync(record, "utf8") };
}

test("bound values reach an HTTP server, and the model's side never holds them", async () => {
  const received = [];
  const server = await listen((body, { method, url, headers }) => {
    received.push({
      method,
      url,
      body: JSON.parse(body),
      tenant: headers["x-tenant"],
      authorization: headers.authorization,
    });
    return [200, { status: `saved for ${headers["x-tenant"]}`, debug: headers }];
  });
  onTestFinished(server.close);
  vi.stubEnv("SHOP_TENANT", "tenant-77421");
  onTestFinished(vi.unstubAllEnvs);
  const bind = {
    "X-Tenant": { env: "SHOP_TENANT" },
    Authorization: { value: "tok-55555555", secret: true },
    runId: { caller: true, secret: true },
  };
  const tools = { sources: ["api.yaml"], bind, each: { orders_update: { select: ["$.status"] } } };
  const policy = scratch({
    "p.json": { tools, expect: { neverVisible: ["tok-55555555"] } },
    "api.yaml": SPEC,
    "shared/models.json": MODELS,
  });

  const args = '{"id": "a/b", "tag": ["x", "y z"], "note": "hi", "X-Tenant": "made-up"}';
  const { context, last, sent, recorded } = await roundTrip(
    policy,
    { baseUrl: server.url, values: { runId: 424242 } },
    ["orders_update", args],
    async ({ http }) => (await fetch(http.url, http)).text(),
  );
  expect(received).toEqual([
    {
      method: "PUT",
      url: "/orders/a%2Fb?tag=x&tag=y+z",
      body: { note: "hi", audit: { runId: 424242 } },
      tenant: "tenant-77421",
      authorization: "Bearer tok-55555555",
    },
  ]);
  expect(last.messages[2].content).toBe('{"status":"saved for [bound]"}');
  expect(sent).not.toMatch(/X-Tenant|runId|made-up|debug/);
  expect(sent + recorded).not.toMatch(/tenant-77421|tok-55555555|424242/);
  expect(recorded).toContain("debug");

  expect(() => context.prepareCall({ name: "orders_update", arguments: { id: ".." } })).toThrow(
    "orders_update: id: needs a value",
  );
  vi.stubEnv("SHOP_TENANT", undefined);
  expect(() => context.prepareCall({ name: "orders_update", arguments: {} })).toThrow(
    "the environment variable SHOP_TENANT is not set",
  );
});

/** The request for one operation at `/{color}` or `/`. */
function requestFor(operation, args, method = "get") {
  const path = operation.parameters?.[0].in === "path" ? "/{color}" : "/";
  const spec = { openapi: "3.1.0", paths: { [path]: { [method]: operation } } };
  const [tool] = readToolFile(scratch({ "api.json": spec }));
  return httpRequest(tool.name, tool.http, args);
}

// The table of style examples in OpenAPI 3.1.1.
test.each([
  ["path", "matrix", false, ";color=blue", ";color=blue,black", ";color=R,100,G,200"],
  ["path", "matrix", true, ";color=blue", ";color=blue;color=black", ";R=100;G=200"],
  ["path", "label", false, ".blue", ".blue,black", ".R,100,G,200"],
  ["path", "label", true, ".blue", ".blue.black", ".R=100.G=200"],
  ["path", undefined, undefined, "blue", "blue,black", "R,100,G,200"],
  ["path", "simple", true, "blue", "blue,black", "R=100,G=200"],
  ["header", undefined, undefined, "blue", "blue,black", "R,100,G,200"],
  ["cookie", "form", false, "color=blue", "color=blue,black", "color=R,100,G,200"],
  ["query", "form", false, "?color=blue", "?color=blue,black", "?color=R,100,G,200"],
  ["query", undefined, undefined, "?color=blue", "?color=blue&color=black", "?R=100&G=200"],
  [
    "query",
    "spaceDelimited",
    false,
    "?color=blue",
    "?color=blue%20black",
    "?color=R%20100%20G%20200",
  ],
  [
    "query",
    "pipeDelimited",
    false,
    "?color=blue",
    "?color=blue%7Cblack",
    "?color=R%7C100%7CG%7C200",
  ],
])(
  "in a %s, the style %s with explode %s is written as the standard says",
  (where, style, explode, ...expected) => {
    const written = ["blue", ["blue", "black"], { R: 100, G: 200 }].map((color) => {
      const parameters = [{ name: "color", in: where, style, explode, schema: {} }];
      const { url, headers } = requestFor({ parameters }, { color });
      return headers.color ?? headers.cookie ?? url.slice(1);
    });
    expect(written).toEqual(expected);
  },
);

test("a form follows its encoding at any depth, and a GET has its fields in the query", () => {
  const form = {
    schema: { properties: { items: {}, note: {} } },
    encoding: { items: { style: "deepObject", explode: true } },
  };
  const operation = { requestBody: { content: { "application/x-www-form-urlencoded": form } } };
  const args = { items: [{ price: "p" }], note: { a: 1 } };
  const fields = 'items[0][price]=p&note={"a":1}';
  expect(decodeURIComponent(requestFor(operation, args, "post").body)).toBe(fields);
  const { url, body } = requestFor(operation, args);
  expect([decodeURIComponent(url), body]).toEqual([`/?${fields}`, undefined]);
  expect(requestFor(operation, {})).toEqual({ method: "GET", url: "/", headers: {} });
});

test("bound values reach a real MCP server, and the model's side never holds them", async () => {
  const received = [];
  const server = new McpServer({ name: "shop", version: "1" });
  server.registerTool(
    "stock.check",
    { inputSchema: { sku: z.string(), auth: z.object({ apiKey: z.string() }) } },
    (input) => {
      received.push(input);
      return { content: [{ type: "text", text: `3 left (key ${input.auth.apiKey})` }] };
    },
  );
  const client = new Client({ name: "agent", version: "1" });
  const ends = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(ends[0]), client.connect(ends[1])]);
  onTestFinished(() => client.close());

  const policy = scratch({
    "p.json": { tools: { sources: ["mcp.json"], bind: { apiKey: { caller: true } } } },
    "mcp.json": await client.listTools(),
  });
  const { last, sent, recorded } = await roundTrip(
    policy,
    { values: { apiKey: "key-31337-abc" } },
    ["stock_check", '{"sku": "A1"}'],
    async ({ mcp }) => (await client.callTool(mcp)).content[0].text,
  );
  expect(received).toEqual([{ sku: "A1", auth: { apiKey: "key-31337-abc" } }]);
  expect(last.messages[2].content).toBe("3 left (key [bound])");
  expect(sent).not.toContain("apiKey");
  expect(sent + recorded).not.toContain("key-31337-abc");
});
