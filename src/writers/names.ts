const VALID_NAME = /^[\w-]{1,64}$/;

/** A participant's or tool's name in the characters that every provider accepts. */
export function safeName(name: string): string {
  return VALID_NAME.test(name) ? name : name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
}

/** Gives tools safe names, keeping apart those that `safeName` would make the same. */
export function toolNamer(tools: readonly { name: string }[]): (name: string) => string {
  const names = new Map<string, string>();
  const taken = new Set(tools.map(({ name }) => name));
  for (const { name } of tools.filter(({ name }) => !VALID_NAME.test(name))) {
    let safe = safeName(name);
    for (let copy = 2; taken.has(safe); copy++) safe = `${safeName(name).slice(0, 60)}_${copy}`;
    taken.add(safe);
    names.set(name, safe);
  }
  return (name) => names.get(name) ?? safeName(name);
}
