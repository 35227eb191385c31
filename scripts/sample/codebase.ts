/** An invented code base, and what a coding agent's tools would say of it. */
import type { Random } from "../../src/base/random";

const NOUNS = [
  "order",
  "cart",
  "coupon",
  "invoice",
  "refund",
  "parcel",
  "price",
  "stock",
  "customer",
  "voucher",
];
const VERBS = [
  "load",
  "check",
  "apply",
  "round",
  "merge",
  "format",
  "reserve",
  "cancel",
  "total",
  "split",
];
const FIELDS = ["id", "lines", "status", "currency", "createdAt", "amount", "region", "discount"];

const capital = (word: string) => word.replace(/^./, (letter) => letter.toUpperCase());

export const functionName = ({ pick }: Random) => `${pick(VERBS)}${capital(pick(NOUNS))}`;

export function statement(random: Random): string {
  const { pick, between } = random;
  const [noun, field] = [pick(NOUNS), pick(FIELDS)];
  return pick([
    `  const ${noun}${between(1, 99)} = await ${functionName(random)}(store, input.${field});`,
    `  if (!input.${field}) throw new ShopError("${noun}-${between(100, 999)}", { ${field} });`,
    `  total += ${functionName(random)}(${noun}.${field}, rates[${between(0, 99)}]);`,
    `  log.debug("${pick(VERBS)} ${noun}", { ${field}: ${noun}.${field}, attempt: ${between(1, 99)} });`,
  ]);
}

export const sourceFile = (functions: number, random: Random) =>
  Array.from({ length: functions }, () => [
    `export async function ${functionName(random)}(store: Store, input: ${capital(random.pick(NOUNS))}) {`,
    ...Array.from({ length: random.between(5, 9) }, () => statement(random)),
    "}",
    "",
  ]).flat();

export const matches = (files: readonly string[], random: Random) =>
  Array.from(
    { length: random.between(14, 50) },
    () => `${random.pick(files)}:${random.between(1, 240)}:${statement(random)}`,
  ).join("\n");

export function testRun(area: string, failures: number, random: Random): string {
  const { pick, between } = random;
  const passes = Array.from(
    { length: between(70, 150) },
    () =>
      ` ✓ ${area} > ${functionName(random)} keeps the ${pick(FIELDS)} of each ${pick(NOUNS)} (${between(1, 40)} ms)`,
  );
  const verdict =
    failures > 0
      ? `FAIL ${area}: ${failures} failed, ${passes.length} passed`
      : `PASS ${area}: ${passes.length} passed`;
  return [verdict, ...passes].join("\n");
}

const tool = (name: string, description: string, ...keys: string[]) => ({
  name,
  description,
  input_schema: {
    type: "object",
    properties: Object.fromEntries(
      keys.map((key) => [key, { type: "string", description: `The ${key.replace("_", " ")}.` }]),
    ),
  },
});

export const TOOLS = [
  tool("Read", "Reads a file.", "file_path"),
  tool("Edit", "Replaces a passage of a file.", "file_path", "old_string", "new_string"),
  tool("Grep", "Searches the files for a pattern.", "pattern"),
  tool("Bash", "Runs a command.", "command"),
  tool("Task", "Has a sub-agent do a task.", "description", "prompt"),
  ...NOUNS.flatMap((noun) =>
    ["list", "get", "update"].map((verb) =>
      tool(
        `mcp__backoffice__${verb}_${noun}`,
        `Lets you ${verb} the ${noun} records of the back office, by any of their fields.`,
        ...FIELDS,
      ),
    ),
  ),
];
