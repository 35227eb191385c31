import fc from "fast-check";
import { expect, test } from "vitest";
import { tryParseJson } from "../../src/base/json";
import { parseWithList } from "../../src/library/parsed-list";
import { SEEDED } from "../support/arbitraries";

const parse = (text, ...earlier) => parseWithList(Buffer.from(text), "list", earlier);
const awkward = fc.constantFrom('"list":[', "],", "\\", '\\"', "é€😀", { list: [1] }, 12, 123);
const items = (minLength) =>
  fc.array(fc.oneof(awkward, fc.jsonValue({ maxDepth: 2 })), { minLength });

test("whatever was parsed before, and however a request is spaced or damaged, it parses as it would alone", () => {
  const cut = fc.option(fc.nat(400), { freq: 2 });
  const property = fc.property(
    items(6),
    items(0),
    items(0),
    awkward,
    fc.nat(2),
    cut,
    (same, old, added, other, indent, cut) => {
      const textOf = (list) => JSON.stringify({ other, list, last: other }, null, indent);
      const { list } = parse(textOf([...same, ...old]));
      const whole = textOf([...same, ...added]);
      const text =
        cut === null ? whole : (whole.slice(0, cut) + whole.slice(cut + 1)).toWellFormed();
      expect(parse(text, list).value).toEqual(tryParseJson(text));
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: 500 });
});

test("items that have not changed are not parsed again, even if what precedes the list has", () => {
  const list = Array.from({ length: 9 }, (_, at) => ({ at }));
  const first = parse(JSON.stringify({ system: "one", list }));
  const { value } = parse(
    JSON.stringify({ system: "another", list: list.with(8, {}) }),
    first.list,
  );
  expect(value.list.map((item, at) => item === first.value.list[at])).toEqual(
    list.map(({ at }) => at < 8),
  );
});

test("of two lists with the same key, the last counts", () => {
  const { list } = parse('{"list":[1,2,3,4,5,6]}');
  expect(parse('{"list":[1,2,3,4,5,6,7],"list":[8,9]}', list).value).toEqual({ list: [8, 9] });
});
