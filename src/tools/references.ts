import { InputError, within, type Place } from "../base/error";
import { asObject, asString, dig, omit, type JsonObject } from "../base/json";

/** A value in a spec, with where it stands. */
export interface Located {
  readonly value: JsonObject;
  readonly place: Place;
}

/** Reads the file that `relative` names from within `from`. */
export type LoadNeighbour = (relative: string, from: string) => { file: string; document: unknown };

export const child = ({ value, place }: Located, ...keys: (string | number)[]): Located => ({
  value: asObject(dig(value, ...keys)) ?? {},
  place: within(place, ...keys),
});

/** Follows `$ref` to its end. Keys beside a reference win over those of its target. */
export function follow(start: Located, load: LoadNeighbour): Located {
  let { value, place } = start;
  for (let hops = 0, reference; (reference = asString(value.$ref)) !== undefined; hops++) {
    const at = within(place, "$ref");
    if (hops > 50) throw new InputError(at, "these references go round in a circle");
    if (/^(?:[a-z][\w+.-]*:|[/\\]{2})/i.test(reference))
      throw new InputError(
        at,
        `${reference} is not fetched. Save it beside the spec and refer to that file.`,
      );
    const [relative = "", pointer = ""] = reference
      .split("#")
      .map((piece) => piece.replace(/(?:%[\da-f]{2})+/gi, (escaped) => unescapeUrl(escaped, at)));
    const path = pointer
      .split("/")
      .slice(1)
      .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
    const { file, document } = loadFor(at, () => load(relative, place.file));
    const target = dig(document, ...path);
    if (target === undefined) throw new InputError(at, `nothing is found at ${reference}`);
    value = { ...asObject(target), ...omit(value, ["$ref"]) };
    place = { file, path };
  }
  return { value, place };
}

function unescapeUrl(escaped: string, place: Place): string {
  try {
    return decodeURIComponent(escaped);
  } catch {
    throw new InputError(place, `${escaped} is not a valid escape`);
  }
}

/** A file that cannot be opened is the fault of the reference that names it. */
function loadFor<T>(reference: Place, load: () => T): T {
  try {
    return load();
  } catch (error) {
    throw error instanceof InputError && error.place.line === undefined
      ? new InputError(reference, error.message)
      : error;
  }
}
