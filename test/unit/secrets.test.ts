import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { withCredentials, withoutCredentials } from "../../src/tools/credentials";
import { Redactor } from "../../src/tools/redact";
import { withoutSecrets } from "../../src/tools/rules";

function redactorOf(name, value, isDeclared = false) {
  const redactor = new Redactor();
  redactor.add(name, value, isDeclared);
  return redactor;
}

const base64 = (text, kind = "base64") => Buffer.from(text).toString(kind);
const eachSign = (text, write) => text.replace(/[^a-z\d]/giu, (sign) => write(sign.codePointAt(0)));
const inJson = (text) => JSON.stringify(text).slice(1, -1);

const WRITINGS = {
  JSON: inJson,
  "JSON from Go or .NET": (text) =>
    eachSign(text, (code) => `\\u${code.toString(16).padStart(4, "0")}`),
  "JSON from PHP": (text) => inJson(text).replaceAll("/", "\\/"),
  "an address": encodeURIComponent,
  "an address from Python": (text) => encodeURIComponent(text).replaceAll("%2F", "/"),
  "a page": (text) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;"),
  "a page, by number": (text) => eachSign(text, (code) => `&#${code};`),
  "a page, in hexadecimal": (text) => eachSign(text, (code) => `&#x${code.toString(16)};`),
};

describe("a credential", () => {
  const secret = "pa/ss+\"wö rd'&1?>~";
  const redactor = redactorOf("key", `${secret}\n`);

  test.each(Object.entries(WRITINGS))("is removed from %s, also within another", (_, write) => {
    for (const outer of [String, ...Object.values(WRITINGS)])
      expect(redactor.text(`see ${outer(write(secret))} end`)).toBe("see [bound] end");
  });

  test("is removed from a form, and in another case", () => {
    expect(redactor.text(String(new URLSearchParams({ s: secret })))).toBe("s=[bound]");
    expect(redactorOf("id", "3f2a9c1e-aaaa").text("3F2A9C1E-AAAA")).toBe("[bound]");
  });

  test.each(["", "a:", "api:", "user:"])("is removed from base64, after %j", (before) => {
    for (const kind of ["base64", "base64url"])
      expect(redactor.text(base64(`${before}${secret}:`, kind))).toMatch(/^.{0,7}\[bound\].{0,4}$/);
  });

  test("is removed without its scheme or its address", () => {
    expect(redactorOf("h", "Bearer tok_12345").text("tok_12345")).toBe("[bound]");
    expect(redactorOf("db", "postgres://me:s3cr3tpass@db/x").text("me s3cr3tpass")).toBe(
      "me [bound]",
    );
  });

  test("of any characters leaves JSON valid, and is gone from it", () => {
    const pieces = fc.constantFrom(...'aZ7\\"/%&;+ \né😀', "%2B", "\\n", "&amp;");
    fc.assert(
      fc.property(fc.array(pieces, { minLength: 1 }), (middle) => {
        const value = `k3y${middle.join("")}-0123456789abcd`;
        const echo = JSON.stringify({ said: `is ${value}.` });
        expect(redactorOf("x", value).text(echo)).toBe('{"said":"is [bound]."}');
      }),
    );
  });

  test("takes signed reasoning with it, since that cannot be altered", () => {
    const thinking = (thinking) => ({ type: "thinking", thinking, signature: "s" });
    expect(redactor.json([thinking(secret), thinking("fine")])).toEqual([thinking("fine")]);
  });
});

test.each([1000, 20240101, "prod", "Production", "us-east-1", "acme-corp", { type: "image_url" }])(
  "the ordinary value %j alters no other text",
  (value) => {
    const other = { value, text: `use ${JSON.stringify(value)} now` };
    expect(redactorOf("key", value).json(other)).toEqual(other);
  },
);

test("a short value that is declared a secret goes where it stands alone in a message", () => {
  const redactor = redactorOf("pin", [4821, "user"], true);
  expect(redactor.text('{"a":[4821,-4821,4821.5,48210],"b":"is 4821"}')).toBe(
    '{"a":["[bound]","[bound]",4821.5,48210],"b":"is [bound]"}',
  );
  const data = "iVBORw0KGgoAAAA/user+AAA";
  expect(redactor.json({ role: "user", user: "user, users", data })).toEqual({
    role: "user",
    user: "[bound], users",
    data,
  });
  expect(redactor.credentials({ maximum: 4821 })).toEqual({ maximum: 4821 });
});

test("what signs in to a remote server is blanked for the record, and put back for the provider", () => {
  const hidden = { type: "function", name: "f", parameters: { properties: { headers: {} } } };
  const request = {
    mcp_servers: [{ name: "a", authorization_token: "made-up-1" }],
    tools: [
      hidden,
      { type: "mcp", server_label: "b", authorization: "made-up-2", headers: { k: "made-up-3" } },
    ],
  };
  const recorded = withoutCredentials(request);
  expect(JSON.stringify(recorded)).not.toContain("made-up");
  expect(recorded.tools[0]).toEqual(hidden);
  expect(withCredentials({ ...recorded, tools: recorded.tools.slice(1) }, request)).toEqual({
    ...request,
    tools: request.tools.slice(1),
  });
});

test.each([["0.0.0.0"], [["a"]], [null]])(
  "a recorded policy keeps a value whose `bind` is %j",
  (bind) => {
    const server = { value: { bind } };
    const policy = { tools: { bind: { server, key: { value: "hunter2", secret: true } } } };
    expect(withoutSecrets(policy)).toEqual({ tools: { bind: { server, key: { caller: true } } } });
  },
);

test("a policy whose `bind` is undefined can be recorded", () => {
  expect(withoutSecrets({ tools: { bind: undefined } })).toEqual({ tools: {} });
});
