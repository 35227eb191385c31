/** `base`, or if that is taken the same with a number. It is then taken too. Providers allow 64 characters. */
export function takeName(base: string, taken: Set<string>): string {
  let name = base;
  for (let copy = 2; taken.has(name); copy++) name = `${base.slice(0, 60)}_${copy}`;
  taken.add(name);
  return name;
}
