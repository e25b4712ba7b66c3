/** Up to here, comparing each pair is quicker than filling a set. */
const FEW = 8;

/** The entries whose key an earlier one has. */
export function repeated<T>(entries: T[], keyOf: (entry: T) => string): T[] {
  if (entries.length < 2) return [];
  const keys = entries.map(keyOf);
  if (keys.length <= FEW && keys.every((key, index) => keys.indexOf(key) === index)) return [];
  const seen = new Set<string>();
  return entries.filter((_, index) => seen.size === seen.add(keys[index] as string).size);
}
