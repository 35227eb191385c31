/** Installs the real clients, then runs their tests in a network namespace that has only loopback. */
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { CACHE } from "../../scripts/editor/programs";
import { CLIENTS } from "./clients";

const { values, positionals } = parseArgs({
  options: { newest: { type: "boolean" }, keep: { type: "string" } },
  allowPositionals: true,
});

const isolated = (command, options = {}) =>
  spawnSync(
    "unshare",
    ["--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", ...command],
    options,
  ).status;

if (process.arch !== "x64" || isolated(["true"]) !== 0) {
  console.log("The clients did not run: they need Linux on x64, `ip`, and `unshare --net`.");
  process.exit(0);
}

const prefix = join(CACHE, "clients", values.newest ? "newest" : "pinned");
const packages = Object.values(CLIENTS).map(
  ({ npm, version }) => `${npm}@${values.newest ? "latest" : version}`,
);
const quietly = ["--silent", "--ignore-scripts", "--no-audit", "--save-exact"];
execFileSync("npm", ["install", ...quietly, "--prefix", prefix, ...packages], { stdio: "inherit" });
execFileSync("npm", ["run", "--silent", "build"], { stdio: "inherit" });

const env = { ...process.env, CLIENT_PACKAGES: prefix, CLIENT_OUTPUT: values.keep };
const only = positionals.flatMap((name) => ["-t", name]);
const vitest = ["npx", "vitest", "run", "--dir", "test/clients", "--testTimeout", "300000"];
process.exit(isolated([...vitest, ...only], { env, stdio: "inherit" }) ?? 1);
