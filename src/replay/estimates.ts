import { remember } from "../base/remember";
import type { Model } from "../models/catalogue";
import type { Encoding } from "../models/schema";
import type { CountTokens } from "../tokens/counter";
import { measureWith } from "../tokens/measure";
import { createMeter } from "../tokens/meter";
import type { Sizes } from "../tokens/sizes";
import type { Dialect } from "../transcript/transcript";

export type EstimatesFor = (model: Model, dialect: Dialect | undefined) => Sizes;

/** Offline sizes for any model. Agents of one model share them, and so count nothing twice. */
export function estimator(counterFor: (encoding: Encoding) => CountTokens): EstimatesFor {
  const byModel = remember((model: Model) =>
    remember((dialect: Dialect | undefined) =>
      measureWith(createMeter(model, dialect, counterFor(model.encoding))),
    ),
  );
  return (model, dialect) => byModel(model)(dialect);
}
