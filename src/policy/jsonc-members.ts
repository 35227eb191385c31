/** An object or list in JSON with comments, cut into members that each have their own comments. */
import { createScanner, type Node } from "jsonc-parser";

/** Joined in this order with a comma after `gap`, these are its text again. */
export interface Member {
  readonly node?: Node;
  /** The white space that sets it off from what came before. */
  readonly space: string;
  /** The comments above it or in front of it. */
  readonly above: string;
  readonly source: string;
  readonly gap: string;
  /** The comments after it on its line. */
  readonly beside: string;
}

export interface Members {
  /** The comments on the line of the opening bracket. */
  readonly opening: string;
  readonly members: readonly Member[];
  readonly hasLastComma: boolean;
  /** What is left before the closing bracket. */
  readonly closing: string;
}

export function membersOf(text: string, { offset, length, children = [] }: Node): Members {
  const between = (from: number, next?: Node) =>
    cut(text.slice(from, next?.offset ?? offset + length - 1), !next);
  let previous = between(offset + 1, children[0]);
  const opening = previous.beside;
  const members = children.map((node, at): Member => {
    const { rest } = previous;
    const end = node.offset + node.length;
    const { gap = "", beside } = (previous = between(end, children[at + 1]));
    const above = rest.trimStart();
    const space = rest.slice(0, rest.length - above.length);
    return { node, space, above, source: text.slice(node.offset, end), gap, beside };
  });
  return { opening, members, hasLastComma: previous.gap !== undefined, closing: previous.rest };
}

/** Cuts what lies between two members at its comma, and at the end of the first one's line. */
function cut(between: string, isLast: boolean): { gap?: string; beside: string; rest: string } {
  let [comma, lineEnd] = [-1, -1];
  for (const { token, at } of tokensIn(between)) {
    if (token === ",") [comma, lineEnd] = [at, -1];
    else if (lineEnd < 0 && /^[\r\n]/.test(token)) lineEnd = at;
  }
  const end = lineEnd >= 0 ? lineEnd : isLast ? between.length : 0;
  const beside = between.slice(comma + 1, end).trimEnd();
  const gap = comma < 0 ? undefined : between.slice(0, comma);
  return { gap, beside, rest: between.slice(comma + 1 + beside.length) };
}

export const commentsIn = (text: string) =>
  [...tokensIn(text)].map(({ token }) => token).filter((token) => token.startsWith("/"));

function* tokensIn(text: string): Generator<{ token: string; at: number }> {
  const scanner = createScanner(text);
  for (let at = 0; at < text.length; at = scanner.getPosition()) {
    scanner.scan();
    yield { token: text.slice(at, scanner.getPosition()), at };
  }
}
