interface Memory<K, V> {
  has(key: K): boolean;
  get(key: K): V | undefined;
  set(key: K, value: V): unknown;
}

/** What a `Map` or a `WeakMap` has for a key, which is computed the first time. It may be `undefined`. */
export function remembered<K, V>(memory: Memory<K, V>, key: K, compute: () => NoInfer<V>): V {
  if (!memory.has(key)) memory.set(key, compute());
  return memory.get(key) as V;
}
