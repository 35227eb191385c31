import { excerpt } from "../base/wording";

const TAB_CHARACTERS = 32;

/** An id, or a name that an agent's program gives to every log. */
const SAYS_NOTHING =
  /[\da-f]{8}-[\da-f]{4}-|^(?:rollout-|session-\d|ses_|agent-[\da-f]{6}|[\da-f]{12,}\.|events\.jsonl$)/i;

/** What to call a tab in place of its file's name, if that says nothing of the run. */
export function tabName(fileName: string, title: string | undefined): string | undefined {
  return title && SAYS_NOTHING.test(fileName) ? excerpt(title, TAB_CHARACTERS) : undefined;
}
