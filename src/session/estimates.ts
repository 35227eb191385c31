import { remember } from "../base/remember";
import type { Model } from "../models/catalogue";
import type { Encoding } from "../models/schema";
import type { CountTokens } from "../tokens/counter";
import { measureWith } from "../tokens/measure";
import { createMeter } from "../tokens/meter";
import type { Dialect } from "../transcript/transcript";
import type { Services } from "./recorded-agent";

/** Offline sizes for any model. Agents of one model share them, and so count nothing twice. */
export function estimator(
  counterFor: (encoding: Encoding) => CountTokens,
): Services["estimatesFor"] {
  const byModel = remember((model: Model) =>
    remember((dialect: Dialect | undefined) =>
      measureWith(createMeter(model, dialect, counterFor(model.encoding))),
    ),
  );
  return (model, dialect) => byModel(model)(dialect);
}
