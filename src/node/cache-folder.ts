/** What is kept between runs for this user. All of it is safe to delete. */
import { join } from "node:path";
import envPaths from "env-paths";
import { version } from "../../package.json";

export const inCacheFolder = (name: string) =>
  join(envPaths("context-inspector", { suffix: "" }).cache, name);

/** Each release has its own, since a later one comes with later prices. */
export const storedPricesFile = () => inCacheFolder(`prices-${version}.json`);
