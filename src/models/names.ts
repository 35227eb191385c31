/** The many names of one model, and its family. */

/** What comes before the maker's own name: a route, a region and maker on Bedrock, or a deployment's prefix. */
const ROUTE =
  /^.*\/|^(?:[a-z-]+\.)?(?:amazon|anthropic|deepseek|google|meta|mistral|openai|qwen)\./;
const PREFIX = /^(?!ft:).*?[-_:.](?=(?:claude|gemini|gpt)[-_])/;
/** Bedrock's revision, Vertex's date, a router's variant, and Claude Code's window. */
const SUFFIX = /-v?\d+:\d+.*$|(?<=^claude.*-\d+)-v\d+$|@.*$|(?<!^ft):[a-z]+$|\[\w+\]$/;

/** A model's name as its maker writes it. */
export function makersName(name: string): string {
  return name
    .trim()
    .toLowerCase()
    .replace(ROUTE, "")
    .replace(ROUTE, "")
    .replace(PREFIX, "")
    .replace(SUFFIX, "")
    .replace(/^gpt-(3)(5)|^gpt-(4)(1)\b/, "gpt-$1$3.$2$4")
    .replace(/(?<=^claude.*\d)\./, "-")
    .replace(/^claude-([4-9](?:-\d)?)-([a-z]+)/, "claude-$2-$1");
}

interface VersionedName {
  /** The words of the name, such as "claude-opus" or "gpt-mini". */
  readonly family: string;
  /** Comparable: 5.10 comes after 5.9. */
  readonly version: number;
}

const VERSIONED = /^([a-z-]+?)-?(\d{1,2})(?:[.-](\d{1,2}))?(?!\d)(.*)$/;
const SAYS_NOTHING = /^(?:\d*|exp|latest|preview)$/;

export function versionedName(id: string): VersionedName | undefined {
  const [, stem, major, minor = 0, rest = ""] = VERSIONED.exec(id) ?? [];
  if (!stem) return undefined;
  const words = rest.split("-").filter((word) => !SAYS_NOTHING.test(word));
  return { family: [stem, ...words].join("-"), version: Number(major) * 100 + Number(minor) };
}

/** The latest known model of its family that is no newer, or else one of its version whose name starts its own. */
export function nearestRelative(id: string, known: readonly string[]): string | undefined {
  const own = versionedName(id);
  if (!own) return undefined;
  const others = known
    .flatMap((id) => {
      const other = versionedName(id);
      return other && other.version <= own.version ? [{ id, ...other }] : [];
    })
    .sort(
      (a, b) =>
        b.version - a.version || b.family.length - a.family.length || a.id.length - b.id.length,
    );
  const relative =
    others.find(({ family }) => family === own.family) ??
    others.find(
      ({ family, version }) => version === own.version && own.family.startsWith(`${family}-`),
    );
  return relative?.id;
}
