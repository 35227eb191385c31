/** Claude Code logs each result twice. The second copy is never sent, and is two fifths of a log. */

const RECORD = Buffer.from('{"parentUuid":');
const COPY = Buffer.from(',"toolUseResult":');
const AFTER_COPY = Buffer.from(',"sourceToolAssistantUUID":');
/** A shorter line is parsed sooner than it is searched. */
const LEAST_BYTES = 4000;

/** A line without that copy. Within a JSON string a quotation mark is escaped, so these can only be keys. */
export function abridge(line: Buffer): Buffer {
  // A line on which a second record starts is damaged, and the reader should see it as it is.
  if (line.length < LEAST_BYTES || line.lastIndexOf(RECORD) !== 0) return line;
  const [start, end] = [line.indexOf(COPY), line.lastIndexOf(AFTER_COPY)];
  return start > 0 && end > start
    ? Buffer.concat([line.subarray(0, start), line.subarray(end)])
    : line;
}
