/** Turns a web page into short JSON of what an agent can read and do on it. */
import { parseDocument, type DomUtils } from "htmlparser2";
import { excerpt } from "../base/wording";

type Element = ReturnType<typeof DomUtils.findAll>[number];
type Node = Element["children"][number];

const TEXT_CHARACTERS = 2000;
const LABEL_CHARACTERS = 80;
const TEXT_NODE = 3;
const UNSEEN = new Set(["script", "style", "template", "noscript", "svg"]);
const CONTROLS = new Set(["input", "select", "textarea", "button"]);

const FIRST_TAG =
  /^<(?:!doctype html|html|head|meta|title|link|script|style|body|header|nav|main|article|aside|footer|div|span|section|form|input|button|h[1-6]|p|a|table|[uo]l)[\s>/]/i;

/** A loop, since one pattern for any number of comments can match them in exponentially many ways. */
function isPage(text: string): boolean {
  const preamble = /\s*(?:<\?xml[^>]*>|<!--.*?-->)/isy;
  let start = 0;
  while (preamble.test(text)) start = preamble.lastIndex;
  return FIRST_TAG.test(text.slice(start).trimStart());
}

const typeOf = ({ attribs }: Element) => attribs.type?.trim().toLowerCase();

const isUnseen = (element: Element) =>
  UNSEEN.has(element.name) ||
  "hidden" in element.attribs ||
  (element.name === "input" && typeOf(element) === "hidden") ||
  /(?:^|[\s;])(?:display\s*:\s*none|visibility\s*:\s*hidden)/i.test(element.attribs.style ?? "");

/** A page that shows its password has changed the field's type, but not what it is for. */
const isPassword = (element: Element) =>
  typeOf(element) === "password" || /password/i.test(element.attribs.autocomplete ?? "");

/** Returns undefined if the text is not HTML. */
export function outline(html: string): string | undefined {
  if (!isPage(html)) return undefined;
  const page = parseDocument(html);
  const elements = elementsIn(page.children);
  const all = (test: (element: Element) => boolean) => elements.filter(test);

  const labels = new Map(
    all(({ name }) => name === "label").map((label) => [label.attribs.for, words(label)]),
  );
  const controls = all(({ name, attribs }) => CONTROLS.has(name) || attribs.role === "button");
  const forms = all(({ name }) => name === "form");
  const byForm = new Map([undefined, ...forms].map((form) => [form, [] as object[]]));
  for (const control of controls)
    byForm.get(closest(control, "form"))?.push(describe(control, labels));
  const controlsIn = (form?: Element) => orNothing(byForm.get(form) ?? []);
  const [title] = all(({ name }) => name === "title");
  const headings = all(({ name }) => /^h[1-6]$/.test(name));
  const links = all(({ name, attribs }) => name === "a" && "href" in attribs);
  const linkTexts = new Map(links.map((link) => [link.attribs.href, words(link)]));

  const structure = {
    title: title && words(title),
    headings: orNothing(
      headings.map((heading) => `${"#".repeat(Number(heading.name[1]))} ${words(heading)}`),
    ),
    links: orNothing([...linkTexts].map(([href, text]) => ({ text, href }))),
    forms: orNothing(
      forms.map((form) => ({
        id: form.attribs.id,
        action: form.attribs.action,
        method: form.attribs.method,
        controls: controlsIn(form),
      })),
    ),
    controls: controlsIn(undefined),
  };
  // What is listed above is not repeated in the text.
  const listed = new Set([
    ...headings,
    ...controls,
    ...all(({ name }) => ["head", "title", "nav", "label"].includes(name)),
  ]);
  const text = textIn(page.children, TEXT_CHARACTERS, listed) || undefined;
  return JSON.stringify({ ...structure, text });
}

const orNothing = <T>(list: T[]) => (list.length > 0 ? list : undefined);

/** What a person sees, in order. It keeps its own stack, since unclosed tags nest without end. */
function* seenIn(nodes: readonly Node[], skipped?: ReadonlySet<Node>): Generator<Node> {
  const stack = nodes.toReversed();
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (skipped?.has(node) || (isElement(node) && isUnseen(node))) continue;
    yield node;
    if (isElement(node)) for (const child of node.children.toReversed()) stack.push(child);
  }
}

const isElement = (node: Node): node is Element => "attribs" in node;

const elementsIn = (nodes: readonly Node[]) => [...seenIn(nodes)].filter(isElement);

function textIn(nodes: readonly Node[], characters: number, skipped?: ReadonlySet<Node>): string {
  let text = "";
  for (const node of seenIn(nodes, skipped)) {
    const piece = node.nodeType === TEXT_NODE ? node.data.trim().replace(/\s+/g, " ") : "";
    if (piece) text += text ? ` ${piece}` : piece;
    if (text.length > characters) break;
  }
  return excerpt(text, characters);
}

const words = ({ children, attribs }: Element) =>
  textIn(children, LABEL_CHARACTERS) ||
  excerpt(attribs["aria-label"] ?? attribs.title ?? "", LABEL_CHARACTERS);

function closest(element: Element, name: string): Element | undefined {
  for (let at = element.parent; at; at = at.parent)
    if (isElement(at) && at.name === name) return at;
  return undefined;
}

function describe(control: Element, labels: ReadonlyMap<string | undefined, string>): object {
  const { name: tag, attribs } = control;
  const wrapper = closest(control, "label");
  const options = elementsIn(control.children)
    .filter(({ name }) => name === "option")
    .map(words);
  const own = tag === "select" || tag === "textarea" ? attribs["aria-label"] : words(control);
  const flags = ["checked", "disabled", "required"].filter((flag) => flag in attribs);
  return {
    type: typeOf(control) ?? attribs.role ?? tag,
    id: attribs.id,
    name: attribs.name,
    label:
      (attribs.id && labels.get(attribs.id)) ||
      own ||
      (wrapper && words(wrapper)) ||
      attribs.placeholder,
    value: isPassword(control)
      ? undefined
      : (attribs.value ?? (tag === "textarea" ? words(control) : undefined)) || undefined,
    options: orNothing(options),
    ...Object.fromEntries(flags.map((flag) => [flag, true])),
  };
}
