/**
 * Large packages are built into files of their own, which the bundles share and load on first use.
 * Parsing them would otherwise be much of a short command's time.
 */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { runInNewContext } from "node:vm";
import type { Plugin } from "esbuild";

const PRICES = "@pydantic/genai-prices";
const PRICE_DATA = "price-data.json";
export const SHARED_PACKAGES = [PRICES, "htmlparser2", "json-p3", "re2js", "yaml"];

export const fileOf = (name: string) => `packages/${name.replace(/.*\//, "")}`;

/** Puts in each package's place a module whose exports load its file. */
export const loadOnFirstUse: Plugin = {
  name: "load-on-first-use",
  setup(build) {
    const filter = new RegExp(`^(?:${SHARED_PACKAGES.join("|")})$`);
    build.onResolve({ filter }, ({ path }) => ({ path, namespace: "shared" }));
    build.onResolve({ filter: /./, namespace: "shared" }, ({ path }) => ({ path, external: true }));
    build.onLoad({ filter, namespace: "shared" }, ({ path }) => {
      const getters = Object.keys(createRequire(__filename)(path) as object).map(
        (name) => `get ${JSON.stringify(name)}() { return load()[${JSON.stringify(name)}]; }`,
      );
      const load = `let loaded; const load = () => (loaded ??= require("./${fileOf(path)}.js"));`;
      return { contents: `${load} module.exports = { ${getters.join()} };` };
    });
  },
};

/** The price data is nearly all of its package, and parses several times faster as JSON. */
export const pricesAsJson: Plugin = {
  name: "prices-as-json",
  setup(build) {
    build.onLoad({ filter: /genai-prices.dist.index\.js$/ }, ({ path }) => {
      const source = readFileSync(path, "utf8");
      const [, list] = /^const \w+ = (\[\n[^]*?\n\])/.exec(source) ?? [];
      if (!list) throw new Error(`${PRICES} no longer starts with its data.`);
      mkdirSync("dist/packages", { recursive: true });
      writeFileSync(`dist/packages/${PRICE_DATA}`, JSON.stringify(runInNewContext(list)));
      return { contents: source.replace(list, `require("./${PRICE_DATA}")`) };
    });
    build.onResolve({ filter: new RegExp(PRICE_DATA) }, ({ path }) => ({ path, external: true }));
  },
};
