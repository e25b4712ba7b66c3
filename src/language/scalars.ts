import { suggest } from './diagnostics.ts';
import { mismatch, type Read, refine, refuse, shaped } from './reader.ts';
import type { Located } from './syntax.ts';
import { quote } from './tree.ts';

/** One part of a reference, as the source of a pattern with the `u` flag. */
export const NAME = String.raw`[\w\p{L}\p{M}-]+`;

/** A pattern with `NAME` in it takes longer to build than a short file does to read, so it is built on first use. */
export function lazyPattern(source: string, flags = 'u'): () => RegExp {
  let pattern: RegExp | undefined;
  return () => (pattern ??= new RegExp(source, flags));
}

const QUOTE_IT = 'Put it in quotes if it starts with "[" or "{", or holds ": ".';

const TEXT = () => ({ type: ['string', 'number', 'boolean'] });

/** Any scalar, as it is written: to a command, `null` and `010` are words like others. */
export const word: Read<string> = (node, label, reading) => {
  if (node.kind !== 'scalar') return mismatch(reading, node, label, 'text', QUOTE_IT);
  // Only an escape can bring one in.
  if (node.verbatim || !node.text.includes('\0')) return node.text;
  return refuse(reading, node.at, `${label} holds a null character.`, 'Remove it.');
};
word.shape = () => ({ type: [...TEXT().type, 'null'] });

export const text: Read<string> = (node, label, reading) =>
  node.kind === 'scalar' && node.value === null
    ? mismatch(reading, node, label, 'text', 'Give it a value, or remove it.')
    : word(node, label, reading);
text.shape = TEXT;

export function matching(pattern: RegExp | Pick<RegExp, 'test'>, wanted: string, hint?: string): Read<string> {
  const shape = () => ('flags' in pattern && pattern.flags === '' ? { ...TEXT(), pattern: pattern.source } : TEXT());
  return shaped(shape, (node, label, reading) =>
    node.kind === 'scalar' && node.value !== null && pattern.test(node.text)
      ? word(node, label, reading)
      : mismatch(reading, node, label, wanted, hint),
  );
}

export const filled = matching(/\S/, 'text that is not blank', `Give it a value. ${QUOTE_IT}`);

const ASCII_NAME = /^[\w-]+$/;
const wholeName = lazyPattern(`^${NAME}$`);

export const name = matching(
  { test: (written) => written !== '__proto__' && (ASCII_NAME.test(written) || wholeName().test(written)) },
  'a name',
  'Use only letters, digits, "_" and "-". "__proto__" is not allowed.',
);

export const variableName = matching(
  /^(?!__proto__$)[A-Za-z_]\w*$/,
  'the name of a variable',
  'Use letters, digits and "_", as in NPM_TOKEN. Write the name, never the value.',
);

export const flag: Read<boolean> = (node, label, reading) =>
  node.kind === 'scalar' && typeof node.value === 'boolean'
    ? node.value
    : mismatch(reading, node, label, 'true or false', 'Write true or false, without quotes.');
flag.shape = () => ({ type: 'boolean' });

export function numberThat(wanted: string, holds: (value: number) => boolean): Read<number> {
  const shape = () => ({
    type: holds(1.5) ? 'number' : 'integer',
    ...(holds(0) ? { minimum: 0 } : { exclusiveMinimum: 0 }),
  });
  return shaped(shape, (node, label, reading) =>
    node.kind === 'scalar' && typeof node.value === 'number' && Number.isFinite(node.value) && holds(node.value)
      ? node.value
      : mismatch(reading, node, label, wanted, `Write ${wanted}, without quotes or a unit.`),
  );
}

export const positive = numberThat('a number above 0', (value) => value > 0);
export const amount = numberThat('a number, 0 or more', (value) => value >= 0);
export const count = numberThat('a whole number, 1 or more', (value) => Number.isSafeInteger(value) && value > 0);

/** `a, b or c`. */
export function alternatives(words: readonly string[]): string {
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} or ${words.at(-1)}` : words.join('');
}

export function oneOf<const T extends string>(...choices: T[]): Read<T> {
  const wanted = alternatives(choices);
  return shaped(
    () => ({ enum: choices }),
    (node, label, reading) => {
      const written = node.kind === 'scalar' ? node.text : '';
      if (choices.includes(written as T)) return written as T;
      return mismatch(reading, node, label, wanted, suggest(written, choices, `Write ${wanted}.`));
    },
  );
}

export const tier = oneOf('low', 'medium', 'high');

export function located<T>(read: Read<T>): Read<Located<T>> {
  return refine(read, (value, { at }) => ({ value, at }));
}

/** Whether the path stays inside by its real path is for the run to find out. */
export const innerPath = refine(filled, (path, node, label, reading) => {
  if (!/^([/\\]|[A-Za-z]:[/\\]|~(\/|$))|(^|[/\\])\.\.([/\\]|$)/.test(path)) return path;
  const hint = 'Write it from the root of the workspace, with no ".." in it.';
  return refuse(reading, node.at, `${label} has to stay inside the workspace, but is ${quote(path)}.`, hint);
});
