import { appendTo } from "../base/collections";
import type { CallPart } from "./parts";
import type { Message } from "./transcript";

interface OpenCall {
  call: CallPart;
  message: Message;
}

/** Call ids that every provider accepts. */
const PORTABLE_ID = /^[\w-]{1,40}$/;

/** Pairs results with calls. Real logs reuse ids, so an id alone does not name a call. */
export class Pairing {
  private readonly unanswered = new Map<string, OpenCall[]>();
  private readonly usedIds = new Set<string>();

  /** `position` is that of the call among the parts of its message. */
  open(call: CallPart, message: Message, position: number): void {
    let id = call.id;
    if (!PORTABLE_ID.test(id) || this.usedIds.has(id)) {
      id = `call_${message.index + 1}_${position + 1}`;
      while (this.usedIds.has(id)) id += "_";
    }
    this.usedIds.add(id);
    call.uniqueId = id;

    appendTo(this.unanswered, keyOf(call.id, message), { call, message });
  }

  /** Undoes `open` for a call of the latest message. */
  forget(call: CallPart, message: Message): void {
    this.usedIds.delete(call.uniqueId ?? call.id);
    this.answer(call.id, message);
  }

  /** Takes the nearest earlier unanswered call of this id; within one message, the first. */
  answer(callId: string, result: Message): OpenCall | undefined {
    const key = keyOf(callId, result);
    const open = this.unanswered.get(key) ?? [];
    const nearest = open.at(-1)?.message;
    const [taken] = open.splice(open.findLastIndex(({ message }) => message !== nearest) + 1, 1);
    if (open.length === 0) this.unanswered.delete(key);
    return taken;
  }
}

/** Private threads have ids of their own. */
function keyOf(callId: string, { audience }: Message): string {
  return `${audience?.[0] ?? ""}\n${callId}`;
}
