/** Finding programs, and where the ones that we provide are kept. */
import { resolve } from "node:path";
import which from "which";

export const ROOT = resolve(__dirname, "../..");
export const CACHE = resolve(ROOT, ".cache");
export const VSIX = resolve(ROOT, "context-inspector.vsix");

/** The first of these programs that is on PATH. */
export function onPath(...names: string[]): string | undefined {
  return names.map((name) => which.sync(name, { nothrow: true })).find((path) => path !== null);
}
