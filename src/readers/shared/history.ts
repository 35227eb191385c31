/** What agents do to their own history between one call and the next. */
import type { MessageDraft, TranscriptBuilder } from "../../transcript/builder";
import { isBlank } from "../../transcript/parts";
import type { InnerUsage, Message } from "../../transcript/transcript";

/** From here on the run sent these in place of all that it had sent before. It is a compaction. */
export function replaceHistory(
  builder: TranscriptBuilder,
  drafts: readonly MessageDraft[],
): Message[] {
  const first = drafts.findIndex(({ parts }) => !parts.every(isBlank));
  return drafts.map((draft, at) => {
    const flags = { typed: false, compaction: at === first, restated: at !== first };
    return builder.add({ ...copyOf(draft), ...flags }).message;
  });
}

/** The builder alters the parts that it is given, so a part must not be added twice. */
export const copyOf = (draft: MessageDraft): MessageDraft => ({
  ...draft,
  parts: draft.parts.map((part) => ({ ...part })),
});

/** The log lacks the prompt of a call for a summary, so its usage is added to the agent's latest call. */
export function billAside(
  builder: TranscriptBuilder,
  agent: string,
  aside: InnerUsage | undefined,
): void {
  if (!aside) return;
  const cycle = builder.cycles.findLast((each) => each.agent === agent && each.usage);
  if (!cycle?.usage) return;
  const inner = [...(cycle.usage.inner ?? []), { ...aside, isCompaction: true }];
  cycle.usage = { ...cycle.usage, inner };
}
