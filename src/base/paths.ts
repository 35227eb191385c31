/** A log may come from another system, so either kind of slash parts a path. */
export function splitPath(path: string): [folder: string, name: string] {
  const at = path.search(/[^/\\]*[/\\]?$/);
  return [path.slice(0, at), path.slice(at)];
}

export const nameIn = (path: string) => splitPath(path)[1];

/** Each path with its last name, or whole if another has that name too. */
export function shortNames(paths: readonly string[]): [path: string, name: string][] {
  const names = paths.map(nameIn);
  const isShared = (name: string) => names.indexOf(name) !== names.lastIndexOf(name);
  return paths.map((path) => [path, isShared(nameIn(path)) ? path : nameIn(path)]);
}
