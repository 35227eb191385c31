/** `compute`, run once for each key. */
export function remember<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  return rememberIn(new Map<Key, Value>(), compute);
}

/** `compute`, run once for each object. An answer is forgotten along with its object. */
export function rememberWeakly<Key extends object, Value>(
  compute: (key: Key) => Value,
): (key: Key) => Value {
  return rememberIn(new WeakMap<Key, Value>(), compute);
}

function rememberIn<Key, Value>(
  store: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  compute: (key: Key) => Value,
): (key: Key) => Value {
  return (key) => {
    let value = store.get(key);
    if (value === undefined) store.set(key, (value = compute(key)));
    return value;
  };
}

/**
 * `compute`, run once for each value. It is given a copy made from the value's JSON, so it can read
 * nothing that its answer is not remembered by.
 */
export function rememberByValue<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const byJson = remember((json: string) => compute(JSON.parse(json) as Key));
  return (key) => byJson(JSON.stringify(key));
}

/**
 * `compute`, run once for each item for as long as that holds its index. Over a whole run it is
 * several times faster than a map, whose answers lie scattered in memory.
 */
export function rememberByIndex<Item extends { readonly index: number }, Value>(
  compute: (item: Item) => Value,
): (item: Item) => Value {
  const [items, values]: [Item[], Value[]] = [[], []];
  return (item) => {
    const { index } = item;
    if (index < 0) return compute(item);
    if (items[index] !== item) [items[index], values[index]] = [item, compute(item)];
    return values[index] as Value;
  };
}

/** `compute`, run again only when its arguments are not those of the last time. */
export function rememberLast<Value, A, B = void, C = void>(
  compute: (a: A, b: B, c: C) => Value,
): (a: A, b: B, c: C) => Value {
  let last: { a: A; b: B; c: C; value: Value } | undefined;
  return (a, b, c) => {
    if (!last || last.a !== a || last.b !== b || last.c !== c)
      last = { a, b, c, value: compute(a, b, c) };
    return last.value;
  };
}

/** `compute`, run when it is first needed. */
export function once<Value>(compute: () => Value): () => Value {
  let value: Value | undefined;
  return () => (value ??= compute());
}
