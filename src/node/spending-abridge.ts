/** Claude Code logs much of a run twice. The second copies are never sent, and are half of a log. */

const RECORD = Buffer.from('{"parentUuid":');
const between = (own: string, next: string) => ({ own: Buffer.from(own), next: Buffer.from(next) });
/** The key of each copy, and the key that follows it: a sub-agent's messages so far, and a result. */
const MESSAGES = between(',"normalizedMessages":', ',"type":"agent_progress"');
const RESULT = between(',"toolUseResult":', ',"sourceToolAssistantUUID":');
const PROGRESS = Buffer.from(',"type":"progress","data":');
/** A shorter line is parsed sooner than it is searched. */
const LEAST_BYTES = 4000;

/** A line without its copy. Within a JSON string a quotation mark is escaped, so these can only be keys. */
export function abridge(line: Buffer): Buffer {
  if (line.length < LEAST_BYTES || !RECORD.equals(line.subarray(0, RECORD.length))) return line;
  const { own, next } = line.subarray(0, LEAST_BYTES).includes(PROGRESS) ? MESSAGES : RESULT;
  const start = line.indexOf(own);
  const end = start < 0 ? start : line.lastIndexOf(next);
  // A line on which a second record starts is damaged, and the reader should see it as it is.
  if (end <= start || line.includes(RECORD, 1)) return line;
  return Buffer.concat([line.subarray(0, start), line.subarray(end)]);
}
