import { plural } from "../base/wording";
import { storePrices } from "../node/prices";
import { printLines } from "./terminal";

export async function updatePricesCommand({ from }: { from: string }): Promise<void> {
  const { file, models } = await storePrices(from);
  printLines([`The prices of ${plural(models, "model")} are now in ${file}.`]);
}
