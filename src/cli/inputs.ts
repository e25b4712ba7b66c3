import { readFileSync } from 'node:fs';
import { messageOf } from '../program/errors.ts';
import type { Input } from '../program/program.ts';
import { asText } from '../program/template.ts';
import { exactly, typedValue } from '../program/typed-text.ts';
import { isObject, type Json, type JsonObject, type Schema } from '../schema/json.ts';
import { describeType, itemsOf, typesOf } from '../schema/shape.ts';
import { flagsOf, RUN } from './commands.ts';
import { type Flag, type Flags, type Invocation, misuse } from './invocation.ts';

function isOnly(type: string, { schema }: Input): boolean {
  const types = typesOf(schema).filter((each) => each !== 'null');
  return types.length === 1 && types[0] === type;
}

function repeats(input: Input): boolean {
  return input.kind !== 'exec' && isOnly('array', input);
}

/** An input that is named like one of Heddle's own flags has none, and comes through `--args`. */
export function hasFlag({ name }: Input): boolean {
  return !Object.hasOwn(flagsOf(RUN), name) && /^[^\s=-][^\s=]*$/.test(name);
}

/** The type of one flag's value. */
function valueType(input: Input): Schema {
  return repeats(input) ? (itemsOf(input.schema) ?? {}) : input.schema;
}

export function choicesOf(input: Input): string[] {
  const listed = valueType(input).enum;
  return Array.isArray(listed) ? listed.map(asText) : [];
}

export function typeName(input: Input): string {
  if (input.kind === 'exec') return 'JSON argv';
  const schema = valueType(input);
  return schema.enum ? typesOf(schema).join(' | ') : describeType(schema);
}

export function flagFor(input: Input): Flag {
  const value = isOnly('boolean', input) ? undefined : `<${typeName(input)}>`;
  return { value, help: input.description ?? '', repeats: repeats(input) };
}

/** `run_test` also answers to `--run-test`, where that name is free. */
function spellings({ name }: Input, inputs: Input[]): string[] {
  const dashed = name.replace(/(?<=.)_/g, '-');
  return inputs.some((other) => other.name === dashed) ? [name] : [name, dashed];
}

export function runFlags(inputs: Input[]): Flags {
  const entries = inputs.filter(hasFlag).flatMap((input) => spellings(input, inputs).map((as) => [as, flagFor(input)]));
  return { ...Object.fromEntries(entries), ...flagsOf(RUN) };
}

function valueOf(input: Input, texts: string[]): Json {
  const parsed = (text: string): Json => typedValue(valueType(input), text);
  if (repeats(input)) return texts.map(parsed);
  const value = parsed(texts.at(-1) ?? '');
  if (input.kind !== 'exec' || Array.isArray(value)) return value;
  throw misuse(`--${input.name} takes a command as a JSON list, such as --${input.name} '["npm", "test"]'.`);
}

function readArgs(given: string, inputs: Input[]): JsonObject {
  const file = given.startsWith('@') ? given.slice(1) : undefined;
  let [text, value]: [string, Json] = [given, null];
  try {
    if (file !== undefined) text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
    value = JSON.parse(text) as Json;
  } catch (error) {
    const isMisencoded = (error as NodeJS.ErrnoException).code === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    if (isMisencoded) throw misuse(`--args ${given} is not UTF-8. Save it as UTF-8.`);
    const problem = error instanceof SyntaxError ? 'is not JSON' : 'cannot be read';
    throw misuse(`--args ${file === undefined ? '' : `${given} `}${problem}: ${messageOf(error)}`);
  }
  exactly(value, text);
  if (isObject(value)) return value;
  // A script that states no input has this one, for a list or a text.
  if (inputs.length === 1 && inputs[0]?.name === 'args') return { args: value };
  throw misuse(`--args takes an object of inputs, such as '{"depth": 2}'.`);
}

/** The values are parsed by type here, and validated when the run is planned. */
export function inputsFrom(flags: Invocation['flags'], inputs: Input[]): JsonObject {
  const [args] = flags.get('args') ?? [];
  const flagged = inputs.filter(hasFlag).flatMap((input): [string, Json][] => {
    const texts = spellings(input, inputs).flatMap((as) => flags.get(as) ?? []);
    return texts.length > 0 ? [[input.name, valueOf(input, texts)]] : [];
  });
  return { ...(args === undefined ? {} : readArgs(args, inputs)), ...Object.fromEntries(flagged) };
}
