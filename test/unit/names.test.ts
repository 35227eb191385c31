import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

test("no two types in the source have the same name, where one is exported", () => {
  const files = ["src", "webview"].flatMap((folder) =>
    readdirSync(folder, { recursive: true })
      .filter((name) => /\.tsx?$/.test(name))
      .map((name) => join(folder, name)),
  );
  const declared = files.flatMap((file) => [
    ...readFileSync(file, "utf8").matchAll(
      /^(export )?(?:interface|type|class|const enum) (\w+)/gm,
    ),
  ]);
  const names = declared.map(([, , name]) => name);
  const repeated = declared
    .filter(([, isExported, name]) => isExported && names.indexOf(name) !== names.lastIndexOf(name))
    .map(([, , name]) => name);
  // The library's live agent is published under the name that a transcript's agent has.
  expect(repeated).toEqual(["Agent", "Agent"]);
});
