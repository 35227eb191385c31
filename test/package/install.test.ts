/** The library and the command, installed outside the checkout. */
import { execSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { SAMPLE } from "../support/cli";
import { scratch } from "../support/scratch";

// Under `npm test`, npm's own variables would point a nested npm back at this project.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/.test(name),
  ),
);
const run = (command, cwd = ".") =>
  execSync(command, { cwd, env, encoding: "utf8", stdio: "pipe" });
const emptyFolder = () => dirname(scratch({ ".keep": "" }));

const USE = `const context = createContext({ format: "openai", model: "gpt-4o" });
context.append({ role: "user", content: "Hello there" });
context.request().then(() => console.log(context.lastCall?.tokens, typeof ContextOverflowError));`;

function packed() {
  const folder = emptyFolder();
  run(`npm pack --ignore-scripts --pack-destination "${folder}"`);
  return join(folder, `context-inspector-${run("npm pkg get version").replace(/[^\d.]/g, "")}.tgz`);
}

/** A repository of the files as they are now, committed or not. */
function gitUrl() {
  const folder = emptyFolder();
  const files = run("git ls-files --cached --others --exclude-standard").trim().split("\n");
  for (const file of files.filter((file) => existsSync(file))) cpSync(file, join(folder, file));
  run(
    "git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm test",
    folder,
  );
  return `git+${pathToFileURL(folder)}`;
}

test.each([packed, gitUrl].map((source) => [source.name, source]))(
  "it works when installed from %s",
  { timeout: 600_000 },
  (_, source) => {
    const project = dirname(
      scratch({
        "package.json": { private: true },
        "esm.mjs": `import { ContextOverflowError, createContext } from "context-inspector";\n${USE}`,
        "cjs.cjs": `const { ContextOverflowError, createContext } = require("context-inspector");\n${USE}`,
        "typed.mts": `import { ContextOverflowError, createContext } from "context-inspector";\n${USE}\n// @ts-expect-error\ncreateContext({ format: "xml" });`,
      }),
    );
    run(`npm install --prefer-offline "${source()}"`, project);
    expect(["esm.mjs", "cjs.cjs"].map((file) => run(`node ${file}`, project))).toEqual([
      "9 function\n",
      "9 function\n",
    ]);
    expect(run(`npm exec --offline -- context-inspector replay "${SAMPLE}"`, project)).toContain(
      "150 cycles",
    );
    expect(
      run(
        `node "${resolve("node_modules/typescript/bin/tsc")}" --strict --noEmit --module nodenext typed.mts`,
        project,
      ),
    ).toBe("");
  },
);
