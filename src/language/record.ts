import { own, type Schema } from '../schema/json.ts';
import { entriesIn } from './collections.ts';
import { nearest } from './diagnostics.ts';
import { type Read, type Reading, refuse, shaped, shapeOf } from './reader.ts';
import { alternatives } from './scalars.ts';
import { type Entry, type Node, quote } from './tree.ts';

type Readers = Record<string, Read<unknown>>;

export type Fields<R extends Readers> = { [K in keyof R]?: R[K] extends Read<infer T> ? T : never };

interface Rules<K> {
  /** Each is a key that has to be there, or keys of which one has to be. */
  needs?: (K | K[])[];
  /** For keys that people bring from elsewhere: the key that they mean, and what to tell them. */
  mistaken?: Record<string, { means?: K; hint: string }>;
}

const MERGE_HINT = 'YAML 1.2 has no merge keys. Use an alias for a whole value, or write the keys out.';

export function isUnknown(key: string, readers: Readers): boolean {
  return !Object.hasOwn(readers, key) && !key.startsWith('x-');
}

/** Gives the key that was probably meant. */
function refuseKey(reading: Reading, { key, keyAt }: Entry, known: string[], rules: Rules<string>): string | undefined {
  const mistake = key === '<<' ? { hint: MERGE_HINT } : own(rules.mistaken, key);
  const meant = mistake ? mistake.means : nearest(key, known);
  const guess = meant && !mistake ? ` Did you mean "${meant}"?` : '';
  const hint = mistake?.hint ?? (meant ? `Rename it to "${meant}".` : `The keys here are ${known.join(', ')}.`);
  refuse(reading, keyAt, `Unknown key ${quote(key)}.${guess}`, hint);
  return meant;
}

function recordShape(readers: Readers, needs: string[][]): Schema {
  const choices = needs.filter((keys) => keys.length > 1);
  return {
    type: needs.length > 0 ? 'object' : ['object', 'null'],
    properties: Object.fromEntries(Object.entries(readers).map(([key, read]) => [key, shapeOf(read)])),
    patternProperties: { '^x-': {} },
    additionalProperties: false,
    required: needs.filter((keys) => keys.length === 1).flat(),
    ...(choices.length > 0 && { allOf: choices.map((keys) => ({ anyOf: keys.map((key) => ({ required: [key] })) })) }),
  };
}

interface Field {
  name: string;
  read: Read<unknown>;
  label: string;
  /** The entry of `needs` that the key meets, as a bit. */
  meets: number;
}

/** A `Map` would first have to hash the key, which takes longer than comparing it with the few of its length. */
function fieldFor(byLength: Field[][], key: string): Field | undefined {
  return byLength[key.length]?.find(({ name }) => name === key);
}

function refuseUnmet(reading: Reading, node: Node, label: string, needs: string[][], met: number): void {
  for (const keys of needs.filter((_, index) => !(met & (1 << index)))) {
    const wanted = alternatives(keys.map(quote));
    refuse(reading, node.at, `${label} needs ${wanted}.`, keys.length > 1 ? 'Add one of them.' : `Add ${wanted}.`);
  }
}

/** A mapping with fixed keys. A key that is absent or was refused is not in the result. */
export function record<R extends Readers>(readers: R, rules: Rules<keyof R & string> = {}): Read<Fields<R>> {
  const known = Object.keys(readers);
  const needs = (rules.needs ?? []).map((keys): string[] => (Array.isArray(keys) ? keys : [keys]));
  const fields = new Map<string, Field>();
  for (const name of known)
    fields.set(name, { name, read: readers[name] as Read<unknown>, label: `"${name}"`, meets: 0 });
  needs.forEach((keys, index) => keys.forEach((key) => ((fields.get(key) as Field).meets = 1 << index)));
  const byLength: Field[][] = [];
  for (const field of fields.values()) (byLength[field.name.length] ??= []).push(field);
  const allNeeds = (1 << needs.length) - 1;
  const shapeHint = `Its keys are ${known.join(', ')}.`;
  return shaped(
    () => recordShape(readers, needs),
    (node, label, reading) => {
      const entries = entriesIn(node, label, reading, shapeHint);
      if (!entries) return undefined;
      const values: Record<string, unknown> = {};
      let met = 0;
      for (let index = 0; index < entries.length; index++) {
        const entry = entries[index] as Entry;
        const field = fieldFor(byLength, entry.key);
        if (field) {
          // The same text, but V8 compares and looks up a literal much faster than a piece of the file.
          entry.key = field.name;
          const meaning = field.read(entry.value, field.label, reading);
          if (meaning !== undefined) values[field.name] = meaning;
          met |= field.meets;
        } else if (isUnknown(entry.key, readers)) {
          // A misspelt key is one fault, and not a missing key as well.
          met |= fields.get(refuseKey(reading, entry, known, rules) ?? '')?.meets ?? 0;
        }
      }
      if (met !== allNeeds) refuseUnmet(reading, node, label, needs, met);
      return values as Fields<R>;
    },
  );
}

/** Which of the keys the node has. Having several is refused, and gives none. */
export function onlyKey<K extends string>(
  reading: Reading,
  node: Node,
  label: string,
  keys: readonly K[],
): K | undefined {
  if (node.kind !== 'mapping') return undefined;
  const { entries } = node;
  let first: K | undefined;
  for (let index = 0; index < entries.length; index++) {
    const { key: text, keyAt: at } = entries[index] as Entry;
    if (!keys.includes(text as K)) continue;
    if (first) {
      return refuse(
        reading,
        at,
        `${label} has both "${first}" and "${text}".`,
        `Keep exactly one of ${alternatives(keys)}.`,
      );
    }
    first = text as K;
  }
  return first;
}
