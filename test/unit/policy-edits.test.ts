import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { applyEdit, isWellFormed } from "../../src/policy/edits";

const edited = (text, path, value?) => applyEdit(text, { path, value });
const lines = (...each) => each.join("\n");

test.each([
  ['{ "trim": { "batch": 2, } }', ["trim", "batch"], undefined, '{ "trim": {} }'],
  ['{ "a": 1, "b": 2, }', ["b"], undefined, '{ "a": 1, }'],
  ['{ "a": [1, 2] }', ["a"], [2, 3], '{ "a": [2, 3] }'],
  ['{ "a": [1, 2] }', ["a", 0], undefined, '{ "a": [2] }'],
  ['{ "a": [] }', ["a"], [{ role: "user" }], '{ "a": [{ "role": "user" }] }'],
  ["{}", ["trim", "batch"], 2, '{\n  "trim": { "batch": 2 }\n}'],
  ['{\r\n\t"a": 1\r\n}', ["b"], 2, '{\r\n\t"a": 1,\r\n\t"b": 2\r\n}'],
])("%j with %j set to %j keeps its layout", (text, path, value, expected) => {
  expect(edited(text, path, value)).toBe(expected);
});

test("a new key does not take the last one's comment", () => {
  expect(edited(lines("{", '  "a": 1 // Of a.', "}"), ["b"], 2)).toBe(
    lines("{", '  "a": 1, // Of a.', '  "b": 2', "}"),
  );
});

test("the comments of a key that goes are set apart, and those inside a value go above its key", () => {
  const text = lines("{", '  "a": 1, // Of a.', '  "b": {', '    "c": 2 // Of c.', "  }", "}");
  expect(edited(edited(text, ["a"]), ["b"], false)).toBe(
    lines("{", "  // Of a.", "", "  // Of c.", '  "b": false', "}"),
  );
});

test("a commented list keeps its lines when an entry is changed or added", () => {
  const list = (...entries) =>
    lines("{", '  "protect": [', "    // The plan.", ...entries, "  ]", "}");
  const text = list('    { "matching": "PLAN" },', '    { "role": "user" } // People.');
  const wanted = [{ matching: "PLAN", latest: 1 }, { role: "user" }, { message: 5 }];
  expect(edited(text, ["protect"], wanted)).toBe(
    list(
      '    { "matching": "PLAN", "latest": 1 },',
      '    { "role": "user" }, // People.',
      '    { "message": 5 }',
    ),
  );
});

const key = fc.constantFrom("a", "b", "c", "d");
const entries = fc.uniqueArray(fc.constantFrom("p", "q", "r", "s", "//,"));
const { value: values, object: objects } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, fc.nat(9), fc.constant(false), entries, tie("object")),
  object: fc.dictionary(key, tie("value"), { noNullPrototype: true }),
}));

/** Writes a value in a layout that `pick` chooses. `notes` gains each comment, with what it is on. */
function write(value, pick, notes, path = []) {
  if (typeof value !== "object") return JSON.stringify(value);
  const isList = Array.isArray(value);
  const members = Object.entries(value).map(([key, member], at, all) => {
    const own = [...path, isList ? member : key];
    const start = JSON.stringify(own.at(-1));
    const note = (side) => `#${notes.push({ path: own, start, side }) - 1}#`;
    const above = [
      () => " ",
      () => "\n",
      () => `\n// ${note("above")}\n`,
      () => ` /* ${note("above")} */ `,
    ][pick() % 4]();
    const comma = at < all.length - 1 || pick() % 2 ? "," : "";
    const source = (isList ? "" : `${start}: `) + write(member, pick, notes, own);
    const beside = typeof member !== "object" && pick() % 3 === 0 ? ` // ${note("beside")}\n` : "";
    return above + source + comma + beside;
  });
  const body = members.join("") + ["", " ", "\n"][pick() % 3];
  return isList ? `[${body}]` : `{${body}}`;
}

function withValue(whole, [key, ...rest], value) {
  if (key === undefined) return value;
  const isObject = typeof whole === "object" && !Array.isArray(whole);
  if (value === undefined && !(isObject && key in whole)) return whole;
  return {
    ...(isObject && whole),
    [key]: withValue(isObject ? whole[key] : undefined, rest, value),
  };
}

const has = (whole, [key, ...rest]) =>
  key === undefined ||
  (Array.isArray(whole)
    ? whole.includes(key)
    : whole?.[key] !== undefined && has(whole[key], rest));

test("after any edit the text says what is wanted, and each comment is kept, with its key or entry if that remains", () => {
  const edit = fc.record({
    path: fc.array(key, { minLength: 1, maxLength: 3 }),
    value: fc.option(values, { nil: undefined }),
  });
  fc.assert(
    fc.property(objects, fc.infiniteStream(fc.nat(11)), edit, (policy, picks, { path, value }) => {
      const notes = [];
      const text = edited(
        write(policy, () => picks.next().value, notes),
        path,
        value,
      );
      const wanted = withValue(policy, path, value);
      expect([isWellFormed(text), parse(text)]).toEqual([true, wanted]);
      notes.forEach(({ path, start, side }, number) => {
        const [before, after, ...copies] = text.split(`#${number}#`);
        expect([after === undefined, copies]).toEqual([false, []]);
        if (!has(wanted, path)) return;
        // Other comments may have joined it, but no blank line.
        const next = after.replace(/^( \*\/)?(\n? *(\/\/ #\d+#|\/\* #\d+# \*\/))*\n? */, "");
        const last = /("[^"]*")[^"\n]*$/.exec(before)?.[1];
        if (side === "above") expect(next.slice(0, start.length)).toBe(start);
        else if (typeof path.reduce((member, key) => member?.[key], wanted) !== "object")
          expect(last).toBe(start);
        else expect(before).toMatch(/[\]}],? \/\/ $/);
      });
    }),
    { seed: 7, numRuns: Number(process.env.RUNS ?? 2000) },
  );
});
