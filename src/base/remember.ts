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

/** `compute`, run when it is first needed. */
export function once<Value>(compute: () => Value): () => Value {
  const remembered = remember<void, Value>(compute);
  return () => remembered();
}
