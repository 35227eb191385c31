/** Rewrites JSON with comments to hold another value, and touches only what differs. No comment is lost. */
import { getNodeValue, parseTree, type Node } from "jsonc-parser";
import { asArray, asObject, isObject, isEquivalent } from "../base/json";
import { commentsIn, membersOf, type Member } from "./jsonc-members";

/** A new value stays on one line if it is no longer than this. */
const LINE_CHARACTERS = 60;

export function patchJsonc(text: string, value: unknown): string {
  const patcher = new Patcher(text);
  const root = parseTree(text);
  if (!root) {
    const comments = text.trim() && text.trimEnd() + patcher.eol;
    return patchJsonc(`${comments}{}${patcher.eol}`, value);
  }
  const { comments, source } = patcher.patch(root, value, patcher.eol);
  const above = comments.map((comment) => comment + patcher.eol).join("");
  return text.slice(0, root.offset) + above + source + text.slice(root.offset + root.length);
}

/** A member that is wanted, with the one in the text that it stands for. */
interface Wanted {
  readonly key?: string;
  readonly value: unknown;
  readonly member?: Member;
}

const hasBreak = (space: string) => space.includes("\n");

/** Each `newline` is a line break with the indent of the line that a value starts on. */
class Patcher {
  readonly eol: string;
  private readonly indent: string;

  constructor(private readonly text: string) {
    this.eol = text.includes("\r\n") ? "\r\n" : "\n";
    this.indent = /^[ \t]+(?=["/])/m.exec(text)?.[0] ?? "  ";
  }

  /** `comments` are those that the old value had inside it, and the new has no place for. */
  patch(node: Node, value: unknown, newline: string): { source: string; comments: string[] } {
    const source = this.text.slice(node.offset, node.offset + node.length);
    if (isEquivalent(getNodeValue(node), value)) return { source, comments: [] };
    const isAlike =
      node.type === "object" ? isObject(value) : node.type === "array" && asArray(value);
    const isBare = !node.children?.length && node.parent && !source.includes("/");
    return isAlike && !isBare
      ? { source: this.patchMembers(node, value, newline), comments: [] }
      : { source: this.write(value, newline), comments: commentsIn(source) };
  }

  private patchMembers(node: Node, value: unknown, newline: string): string {
    const { opening, members, hasLastComma, closing } = membersOf(this.text, node);
    const wanted = isObject(value)
      ? matchKeys(members, value)
      : matchEntries(members, asArray(value) ?? []);
    const kept = new Set(wanted.map(({ member }) => member));
    const broken = members.map(({ space }) => space).find(hasBreak);
    const inner =
      this.eol + (broken?.replace(/^\s*\n/, "") ?? newline.slice(this.eol.length) + this.indent);
    const isTall = broken !== undefined || members.length === 0;

    let body = opening;
    let endsInComment = opening !== "";
    let unplaced = 0;
    /** The comments of members that are gone stay where they were, set apart from the next. */
    const leaveComments = (upTo: number) => {
      const comments = members
        .slice(unplaced, (unplaced = Math.max(unplaced, upTo)))
        .filter((member) => !kept.has(member))
        .flatMap(({ above, source, gap, beside }) => commentsIn(above + source + gap + beside));
      if (comments.length === 0) return "";
      endsInComment = true;
      return comments.map((comment) => inner + comment).join("") + this.eol;
    };

    wanted.forEach(({ key, value, member }, at) => {
      const position = member ? members.indexOf(member) : members.length;
      body += leaveComments(position);
      const usual = isTall ? inner : at === 0 ? (members[0]?.space ?? "") : " ";
      const isInPlace =
        member && (hasBreak(member.space) || members[position - 1] === wanted[at - 1]?.member);
      let space = isInPlace ? member.space : usual;
      const line = hasBreak(space) ? inner : newline;
      const { source, comments } = member?.node
        ? this.patchMember(member.node, value, line)
        : { source: labelOf(key) + this.write(value, line), comments: [] };
      // On the line of what came before, a comment would seem to be that one's.
      if ((endsInComment || comments.length > 0) && !hasBreak(space)) space = inner;
      const { above = "", gap = "", beside = "" } = member ?? {};
      const comma = at < wanted.length - 1 || hasLastComma ? "," : "";
      const moved = comments.map((comment) => comment + inner).join("");
      body += space + above + moved + source + gap + comma + beside;
      endsInComment = beside !== "";
    });
    body += leaveComments(members.length).trimEnd();
    const needsBreak = (endsInComment || members.length === 0) && !/^[ \t]*\r?\n/.test(closing);
    body += needsBreak ? newline + closing.trimStart() : closing;
    return node.type === "object" ? `{${body.trim() && body}}` : `[${body.trim() && body}]`;
  }

  private patchMember(member: Node, value: unknown, newline: string) {
    const node = valueNodeOf(member);
    const { source, comments } = this.patch(node, value, newline);
    return { source: this.text.slice(member.offset, node.offset) + source, comments };
  }

  private write(value: unknown, newline: string): string {
    const list = asArray(value)?.map((entry) => [undefined, entry] as const);
    if (!list && !isObject(value)) return JSON.stringify(value);
    const inner = newline + this.indent;
    const members = (list ?? Object.entries(value as object)).map(
      ([key, member]) => labelOf(key) + this.write(member, inner),
    );
    const line = members.join(", ");
    const padding = list || !line ? "" : " ";
    const body =
      line.length > LINE_CHARACTERS || hasBreak(line)
        ? inner + members.join(`,${inner}`) + newline
        : padding + line + padding;
    return list ? `[${body}]` : `{${body}}`;
  }
}

const labelOf = (key?: string) => (key === undefined ? "" : `${JSON.stringify(key)}: `);

const valueNodeOf = (node: Node) => (node.type === "property" && node.children?.[1]) || node;

const valueOf = ({ node }: Member): unknown => node && getNodeValue(valueNodeOf(node));

/** Keys keep their order, and new ones come last. Of a key that is there twice, the later counts. */
function matchKeys(members: readonly Member[], object: Record<string, unknown>): Wanted[] {
  const byKey = new Map(
    members.map((member) => [String(member.node?.children?.[0]?.value), member]),
  );
  return [...new Set([...byKey.keys(), ...Object.keys(object)])]
    .filter((key) => Object.hasOwn(object, key))
    .map((key) => ({ key, value: object[key], member: byKey.get(key) }));
}

/** An entry is an old one if it is the same, or else if it is in that one's place and has a field of it. */
function matchEntries(members: readonly Member[], list: readonly unknown[]): Wanted[] {
  const free = new Set(members);
  const take = (member?: Member) => (member && free.delete(member) ? member : undefined);
  const same = list.map((value) =>
    take([...free].find((member) => isEquivalent(valueOf(member), value))),
  );
  return list.map((value, at) => {
    const old = Object.entries(asObject(members[at] && valueOf(members[at])) ?? {});
    const isEdited = old.some(([key, field]) => isEquivalent(asObject(value)?.[key], field));
    return { value, member: same[at] ?? (isEdited ? take(members[at]) : undefined) };
  });
}
