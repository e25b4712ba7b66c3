import { NONE } from './objects.ts';

/** Up to here, comparing each pair is quicker than filling a set. */
const FEW = 8;

function areDistinct<T>(entries: T[], keyOf: (entry: T) => string): boolean {
  for (let later = 1; later < entries.length; later++) {
    const key = keyOf(entries[later] as T);
    for (let earlier = 0; earlier < later; earlier++) if (keyOf(entries[earlier] as T) === key) return false;
  }
  return true;
}

/** The entries whose key an earlier one has. */
export function repeated<T>(entries: T[], keyOf: (entry: T) => string): T[] {
  if (entries.length <= FEW && areDistinct(entries, keyOf)) return NONE;
  const seen = new Set<string>();
  return entries.filter((entry) => seen.size === seen.add(keyOf(entry)).size);
}
