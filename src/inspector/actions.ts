/** A call as what it does, and a result as what came of it, for any tool. */
import { asArray, isObject, tryParseJson } from "../base/json";
import { excerpt, plural } from "../base/wording";
import { fileOf, tellingArgument } from "../transcript/arguments";
import { joinText, type CallPart, type ResultPart } from "../transcript/parts";
import { countSigned, diffOf } from "./edits";
import type { Gist } from "./protocol";

/** More than the widest cell shows. */
export const GIST_CHARACTERS = 200;
const MOST_PARSED_CHARACTERS = 200_000;

const MCP_TOOL = /^mcp__(.+?)__/;
const SHELL_PREAMBLE = /^(?:\S*sh -l?c )?(?:cd \S+ && )?/;
/** The lines that a shell tool puts before the command's own output. */
const OUTPUT_HEADER = /^(?:[A-Z][^\n]{0,1000}\n){1,6}?Output:\n?/;
const EXIT_CODE = /^(?:Process exited with code|Exit code:?) (\d+)|"exit_?code": ?(\d+)/im;
const LINE_NUMBER = /^ *\d+[→\t]/gm;
const WRAPPING_TAG = /^\s*<([\w-]+)>([^]*?)(?:<\/\1>\s*)?$/;

export const labelOfTool = (tool: string) => tool.replace(MCP_TOOL, "$1 · ");

/** `project` is the folder that the agent worked in, which goes without saying. */
export function actionOf(calls: readonly [CallPart, ...CallPart[]], project: string): Gist {
  const names = [...new Set(calls.map(({ tool }) => labelOfTool(tool)))];
  const targets = calls.map((call) => targetOf(call, project));
  const diff = calls.flatMap(diffOf);
  return {
    label: `${names.join(", ")}${names.length === 1 && calls.length > 1 ? ` ×${calls.length}` : ""}`,
    text: excerpt(targets.map(({ text }) => text).join(", "), GIST_CHARACTERS),
    aside: calls.length === 1 ? targets[0]?.aside : undefined,
    edit:
      diff.length > 0
        ? { added: countSigned(diff, "+"), removed: countSigned(diff, "-") }
        : undefined,
  };
}

/** A file goes by its name and then its folder, so that a narrow cell cuts the folder. */
function targetOf(call: CallPart, project: string): Gist {
  const within = (text: string) =>
    excerpt(
      project.length > 1 ? text.replaceAll(`${project}/`, "").replaceAll(`${project}\\`, "") : text,
      GIST_CHARACTERS,
    );
  const file = fileOf(call);
  const telling = (diffOf(call).length > 0 && file) || tellingArgument(call);
  if (!telling) return { text: inWords(tryParseJson(call.args)) };
  if (telling !== file)
    return {
      text: within(telling.replace(SHELL_PREAMBLE, "")),
      aside: file && file !== project ? `in ${within(file)}` : undefined,
    };
  const [, folder, name = within(file)] = /^(.*)[/\\]([^/\\]+)$/.exec(within(file)) ?? [];
  return { text: name, aside: folder };
}

/** A result in one line. With `namesCall`, that says which of several calls it answers. */
export function resultGist(result: ResultPart, project: string, namesCall: boolean): Gist {
  const whole = joinText(result.content);
  const frame = OUTPUT_HEADER.exec(whole)?.[0] ?? `${whole.slice(0, 40)}\n${whole.slice(-100)}`;
  const [, ...codes] = EXIT_CODE.exec(frame) ?? [];
  const failed = result.isError || codes.some((code) => Number(code) > 0) || undefined;
  const value =
    whole.length < MOST_PARSED_CHARACTERS && /^\s*[[{]/.test(whole)
      ? tryParseJson(whole)
      : undefined;
  const passage = value === undefined ? whole : passageIn(value, whole.length);
  const body = passage
    ?.replace(OUTPUT_HEADER, "")
    .replace(WRAPPING_TAG, "$2")
    .trim()
    .replace(/^Output: /, "");
  const lines = body?.split("\n").length ?? 0;
  const images = result.content.filter(({ kind }) => kind === "image").length;
  const items = asArray(value)?.length;
  const size = [
    lines > 1 && plural(lines, "line"),
    items !== undefined && plural(items, "item"),
    images > 0 && plural(images, "image"),
  ]
    .filter(Boolean)
    .join(", ");
  const glimpse =
    body === undefined
      ? inWords(value)
      : excerpt(body.slice(0, 4 * GIST_CHARACTERS).replace(LINE_NUMBER, ""), GIST_CHARACTERS);
  const source = namesCall && result.call && targetOf(result.call, project).text;
  if (failed) return { label: "Failed", failed, text: glimpse };
  if (!size) return { text: glimpse || "(empty)", aside: source || undefined };
  return { text: size, aside: source || glimpse };
}

/** The text that some JSON only wraps. */
function passageIn(value: unknown, length: number): string | undefined {
  const members = isObject(value) ? Object.entries(value) : [];
  return members.find(
    (member): member is [string, string] =>
      typeof member[1] === "string" && (member[0] === "output" || member[1].length > length / 2),
  )?.[1];
}

/** JSON without its punctuation, one level deep. */
function inWords(value: unknown): string {
  const brief = (each: unknown) => {
    const list = asArray(each);
    return list ? plural(list.length, "item") : isObject(each) ? "…" : String(each);
  };
  const list = asArray(value);
  if (list) return inWords(list[0]);
  const words = isObject(value)
    ? Object.entries(value).map(([key, each]) => `${key}: ${brief(each)}`)
    : [value === undefined ? "" : brief(value)];
  return excerpt(words.join(", "), GIST_CHARACTERS);
}
