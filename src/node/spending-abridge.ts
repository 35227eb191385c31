/** Claude Code logs much of a run twice. The second copies are never sent, and are half of a log. */

const RECORD = Buffer.from('{"parentUuid":');
/** The key of each copy, and the key that follows it: a sub-agent's messages so far, and a result. */
const COPIES = [
  [',"normalizedMessages":', ',"type":"agent_progress"'],
  [',"toolUseResult":', ',"sourceToolAssistantUUID":'],
].map(([own = "", next = ""]) => ({ own: Buffer.from(own), next: Buffer.from(next) }));
/** A shorter line is parsed sooner than it is searched. */
const LEAST_BYTES = 4000;

/** A line without its copy. Within a JSON string a quotation mark is escaped, so these can only be keys. */
export function abridge(line: Buffer): Buffer {
  if (line.length < LEAST_BYTES || !RECORD.equals(line.subarray(0, RECORD.length))) return line;
  for (const { own, next } of COPIES) {
    const start = line.indexOf(own);
    if (start < 0) continue;
    const end = line.lastIndexOf(next);
    // A line on which a second record starts is damaged, and the reader should see it as it is.
    if (end < start || line.includes(RECORD, 1)) break;
    return Buffer.concat([line.subarray(0, start), line.subarray(end)]);
  }
  return line;
}
