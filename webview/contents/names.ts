import { formatCount, shorten } from "../../src/base/wording";
import type { ContentLine } from "../../src/inspector/contents-protocol";

/** It is the end of a path that tells files apart. */
const SUBJECT_CHARACTERS = 36;

export const briefSubject = ({ subject = "" }: ContentLine) => shorten(subject, SUBJECT_CHARACTERS);

/** All that is known of a line, for a tooltip. */
export const inFull = ({ name, subject, note, tokens }: ContentLine) =>
  [[name, subject].join(" ").trim(), note, `${formatCount(tokens)} tokens`]
    .filter(Boolean)
    .join("\n");
