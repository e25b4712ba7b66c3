import type { Json } from '../schema/json.ts';
import { either, mismatch, type Read, type Reading, refine, refuse, shaped, shapeOf } from './reader.ts';
import { matching } from './scalars.ts';
import { type Entry, isNull, type Node, quote } from './tree.ts';

/** Leaves out the entries that were refused. A key with nothing after it is an empty list. */
export function listOf<T>(read: Read<T>): Read<T[]> {
  const shape = () => ({ type: ['array', 'null'], items: shapeOf(read) });
  return shaped(shape, (node, label, reading) => {
    if (isNull(node)) return [];
    if (node.kind !== 'list')
      return mismatch(reading, node, label, 'a list', 'Write [a, b], or each on a line after "- ".');
    const itemLabel = `An entry of ${label}`;
    const values = node.items.map((item) => read(item, itemLabel, reading));
    return values.includes(undefined) ? values.filter((value) => value !== undefined) : (values as T[]);
  });
}

export function someOf<T>(read: Read<T>): Read<T[]> {
  const all = listOf(read);
  const shape = () => ({ ...shapeOf(all), type: 'array', minItems: 1 });
  return shaped(shape, (node, label, reading) =>
    isNull(node) || (node.kind === 'list' && node.items.length === 0)
      ? refuse(reading, node.at, `${label} is empty.`, 'Give it at least one entry.')
      : all(node, label, reading),
  );
}

/** A list, or one entry by itself. */
export function oneOrMany<T>(read: Read<T>, list: (read: Read<T>) => Read<T[]> = listOf): Read<T[]> {
  const [one, many] = [refine(read, (value) => [value]), list(read)];
  return shaped(either(one, many), (node, label, reading) =>
    (node.kind === 'list' || isNull(node) ? many : one)(node, label, reading),
  );
}

export function entriesIn(node: Node, label: string, reading: Reading, hint: string): Entry[] | undefined {
  if (node.kind === 'mapping') return node.entries;
  return isNull(node) ? [] : mismatch(reading, node, label, 'a mapping', hint);
}

const anyKey = matching(/^(?!__proto__$|<<$)./s, 'a name', 'It cannot be empty, "__proto__" or the merge key "<<".');

/** A mapping whose keys the author chooses. */
export function pairsOf<T>(read: Read<T>, readKey: Read<string> = anyKey): Read<[string, T][]> {
  const shape = () => ({ type: ['object', 'null'], additionalProperties: shapeOf(read) });
  return shaped(shape, (node, label, reading) =>
    entriesIn(node, label, reading, 'Write each entry as NAME: VALUE.')
      ?.map(({ key, keyAt: at, keyEnd: end, value }): [string, T] | undefined => {
        const name = readKey({ kind: 'scalar', at, end, text: key, value: key }, `A key of ${label}`, reading);
        const meaning = read(value, quote(key), reading);
        return name === undefined || meaning === undefined ? undefined : [name, meaning];
      })
      .filter((pair) => pair !== undefined),
  );
}

export function mapOf<T>(read: Read<T>, readKey?: Read<string>): Read<Record<string, T>> {
  return refine(pairsOf(read, readKey), (pairs) => Object.fromEntries(pairs));
}

export const json: Read<Json> = (node, label, reading) => {
  if (node.kind === 'list') return node.items.map((item) => json(item, label, reading) ?? null);
  if (node.kind === 'mapping') {
    return Object.fromEntries(node.entries.map(({ key, value }) => [key, json(value, label, reading) ?? null]));
  }
  if (node.kind === 'scalar' && (typeof node.value !== 'number' || Number.isFinite(node.value))) return node.value;
  return mismatch(reading, node, label, 'a JSON value', 'Write a finite number, or put it in quotes.');
};
