// Every step is digested before a run starts, and the `canonicalize` package takes twice as long over it. The test holds
// the two to the same text.

/** `sort` takes a kilobyte of memory each time, which for a few keys is most of its cost. */
const FEW_KEYS = 16;

function sortedKeys(record: object): string[] {
  const keys = Object.keys(record);
  if (keys.length > FEW_KEYS) return keys.sort();
  for (let next = 1; next < keys.length; next++) {
    const key = keys[next] as string;
    let at = next;
    for (; at > 0 && (keys[at - 1] as string) > key; at--) keys[at] = keys[at - 1] as string;
    keys[at] = key;
  }
  return keys;
}

/** RFC 8785. As in `JSON.stringify`, `undefined` is left out of an object and is `null` in a list. */
export function canonicalJson(value: unknown): string {
  if (typeof value === 'number' && !Number.isFinite(value)) throw new RangeError(`JSON cannot hold ${value}`);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map((item) => canonicalJson(item ?? null)).join()}]`;
  const record = value as Record<string, unknown>;
  if (typeof record.toJSON === 'function') return canonicalJson(record.toJSON());
  const keys = sortedKeys(record);
  let text = '';
  for (let at = 0; at < keys.length; at++) {
    const key = keys[at] as string;
    if (record[key] !== undefined) text += `${text && ','}${JSON.stringify(key)}:${canonicalJson(record[key])}`;
  }
  return `{${text}}`;
}
