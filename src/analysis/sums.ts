export const sumOf = <Item>(items: readonly Item[], each: (item: Item) => number) =>
  items.reduce((sum, item) => sum + each(item), 0);

export function addTo<Key>(sums: Map<Key, number>, key: Key, amount: number): void {
  sums.set(key, (sums.get(key) ?? 0) + amount);
}
