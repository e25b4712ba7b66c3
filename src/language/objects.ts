// These run for every step, where spreads and rest patterns are several times slower.

/** Stands for each empty list that is never added to, of which every step has several. */
export const NONE: never[] = [];

/** As `Object.assign`, but it leaves out the keys that are `undefined`. */
export function assignDefined<T extends object, U extends object>(target: T, more: U): T & U {
  for (const key in more) {
    const value = more[key];
    if (value !== undefined) (target as unknown as U)[key] = value;
  }
  return target as T & U;
}

/** Drops the keys that are `undefined`, so that a result is plain JSON. */
export function compact<T extends object>(record: T): T {
  return assignDefined({}, record);
}

export function without(record: object, keys: Set<string>): Record<string, unknown> {
  const kept: Record<string, unknown> = {};
  for (const key in record) if (!keys.has(key)) kept[key] = record[key as keyof object];
  return kept;
}
