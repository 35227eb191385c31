import { download } from "../node/download";
import { readText } from "../node/files";
import { storePrices } from "../node/prices";
import { printLines } from "./terminal";

export async function updatePricesCommand({ from }: { from: string }): Promise<void> {
  printLines([storePrices(/^https?:/.test(from) ? await download(from) : readText(from), from)]);
}
