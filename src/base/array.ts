/**
 * An array for the objects of a long replay. A literal would be slower there: V8 first takes an empty
 * one for small integers, and puts one that usually survives straight into old memory.
 */
export const arrayOf = <Item>(...items: Item[]): Item[] => items;
