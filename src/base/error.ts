export type JsonPath = readonly (string | number)[];

/** Where something stands in a file: by line (from 1), by path into its JSON, or both. */
export interface Place {
  file: string;
  line?: number;
  column?: number;
  path?: JsonPath;
}

/** A fault in what the user supplied. Any other error is a bug of ours. */
export class InputError extends Error {
  constructor(
    readonly place: Place,
    readonly reason: string,
  ) {
    super(`${formatPlace(place)}: ${reason}`);
    this.name = "InputError";
  }
}

export function formatPlace({ file, line, column, path }: Place): string {
  const position = [file, line, column].filter((piece) => piece !== undefined).join(":");
  return path?.length ? `${position}: ${formatPath(path)}` : position;
}

export function formatPath(path: JsonPath): string {
  const steps = path.map((key) =>
    typeof key === "string" && /^[\w$-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`,
  );
  return steps.join("").replace(/^\./, "");
}

export function within(place: Place, ...keys: JsonPath): Place {
  return { ...place, path: [...(place.path ?? []), ...keys] };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
