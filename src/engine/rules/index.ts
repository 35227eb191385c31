import type { Rule } from "../plan";
import { clear, clearReasoning } from "./clear";
import { dropExpiredReasoning, dropInvalidatedReasoning } from "./reasoning";
import { repair } from "./repair";
import { roll } from "./roll";
import { shape } from "./shape";
import { forgetAbandonedBranch, summarise } from "./summarise";
import { trimWhenDue } from "./trim-when-due";
import { trimWhenItPays } from "./trim-when-it-pays";

/** Each sees the view as those before it would leave it. */
export const RULES: readonly Rule[] = [
  repair,
  dropExpiredReasoning,
  clearReasoning,
  shape,
  trimWhenDue,
  trimWhenItPays,
  clear,
  roll,
  summarise,
  forgetAbandonedBranch,
  dropInvalidatedReasoning,
];
