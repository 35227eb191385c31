/** Turns a web page into short JSON of what an agent can read and do on it. */
import { DomUtils, parseDocument } from "htmlparser2";
import { excerpt } from "../base/wording";

type Element = ReturnType<typeof DomUtils.findAll>[number];

const TEXT_CHARACTERS = 2000;
const LABEL_CHARACTERS = 80;
const UNSEEN = new Set(["script", "style", "template", "noscript", "svg"]);
const CONTROLS = new Set(["input", "select", "textarea", "button"]);

/** Undefined if the text is not HTML. */
export function outline(html: string): string | undefined {
  if (
    !/^\s*(?:<\?xml[^>]*>\s*|<!--.*?-->\s*)*<(?:!doctype html|html|head|body|main|div|section|form|h1|p|table|ul)\b/is.test(
      html,
    )
  )
    return undefined;
  const page = parseDocument(html);
  const all = (test: (element: Element) => boolean) => DomUtils.findAll(test, page.children);
  const isUnseen = ({ name, attribs }: Element) =>
    UNSEEN.has(name) || "hidden" in attribs || (name === "input" && attribs.type === "hidden");
  all(isUnseen).forEach(DomUtils.removeElement);

  const labels = new Map(
    all(({ name }) => name === "label").map((label) => [label.attribs.for, words(label)]),
  );
  const controls = all(({ name, attribs }) => CONTROLS.has(name) || attribs.role === "button");
  const forms = all(({ name }) => name === "form");
  const controlsIn = (form?: Element) =>
    orNothing(
      controls
        .filter((control) => closest(control, "form") === form)
        .map((control) => describe(control, labels)),
    );
  const [title] = all(({ name }) => name === "title");
  const headings = all(({ name }) => /^h[1-6]$/.test(name));
  const links = all(({ name, attribs }) => name === "a" && "href" in attribs);

  const structure = {
    title: title && words(title),
    headings: orNothing(
      headings.map((heading) => `${"#".repeat(Number(heading.name[1]))} ${words(heading)}`),
    ),
    links: orNothing(
      [...new Map(links.map((link) => [link.attribs.href, words(link)]))].map(([href, text]) => ({
        text,
        href,
      })),
    ),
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
  [
    ...headings,
    ...controls,
    ...all(({ name }) => ["head", "title", "nav", "label"].includes(name)),
  ].forEach(DomUtils.removeElement);
  return JSON.stringify({
    ...structure,
    text: excerpt(textIn(page.children), TEXT_CHARACTERS) || undefined,
  });
}

const orNothing = <T>(list: T[]) => (list.length > 0 ? list : undefined);

function textIn(nodes: Element["children"]): string {
  const texts = DomUtils.getElementsByTagType("text" as never, nodes).map((node) =>
    DomUtils.textContent(node).trim(),
  );
  return texts.filter(Boolean).join(" ");
}

const words = ({ children, attribs }: Element) =>
  excerpt(textIn(children) || (attribs["aria-label"] ?? attribs.title ?? ""), LABEL_CHARACTERS);

function closest(element: Element, name: string): Element | undefined {
  for (let at = element.parent; at; at = at.parent)
    if ("attribs" in at && at.name === name) return at;
  return undefined;
}

function describe(control: Element, labels: ReadonlyMap<string | undefined, string>): object {
  const { name: tag, attribs } = control;
  const wrapper = closest(control, "label");
  const options = DomUtils.findAll(({ name }) => name === "option", control.children).map(words);
  const own = tag === "select" || tag === "textarea" ? attribs["aria-label"] : words(control);
  return {
    type: attribs.type ?? attribs.role ?? tag,
    id: attribs.id,
    name: attribs.name,
    label:
      (attribs.id && labels.get(attribs.id)) ||
      own ||
      (wrapper && words(wrapper)) ||
      attribs.placeholder,
    value:
      attribs.type === "password"
        ? undefined
        : (attribs.value ?? (tag === "textarea" ? words(control) : undefined)) || undefined,
    options: orNothing(options),
    ...Object.fromEntries(
      ["checked", "disabled", "required"]
        .filter((flag) => flag in attribs)
        .map((flag) => [flag, true]),
    ),
  };
}
