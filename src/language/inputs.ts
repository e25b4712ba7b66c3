import { isObject, type Json, own, type Schema } from '../schema/json.ts';
import { schemaOf } from '../schema/shape.ts';
import { describeFaults, validate } from '../schema/validate.ts';
import { json, listOf } from './collections.ts';
import { commandLine, program } from './commands.ts';
import { compact } from './objects.ts';
import { mismatch, type Read, type Reading, refuse } from './reader.ts';
import { record } from './record.ts';
import { flag, name, oneOf, text, word } from './scalars.ts';
import type { At, InputSyntax } from './syntax.ts';
import { childOf, type Node, quote } from './tree.ts';
import { type } from './types.ts';

const COMMAND: Schema = { type: 'array', items: { type: 'string' }, minItems: 1 };

const inputFields = record(
  { name, kind: oneOf('str', 'exec'), type, required: flag, default: json, description: text },
  { needs: ['name'], mistaken: { enum: { hint: 'Choices are a part of the type: type: {enum: [a, b]}.' } } },
);

const defaultCommand = commandLine(program, word);

function checkDefault({ name: input, schema, default: value }: InputSyntax, at: At, reading: Reading): void {
  const faults = value === undefined ? [] : validate(schema, value);
  if (faults.length === 0) return;
  const message = `The default of ${quote(input)} does not fit its type: ${describeFaults(faults)}`;
  refuse(
    reading,
    at,
    message,
    'Change the default, or state its "type". An input is a string unless it says otherwise.',
  );
}

const input: Read<InputSyntax> = (node, label, reading) => {
  if (node.kind !== 'mapping') return mismatch(reading, node, label, 'an input', 'Write {name: NAME, type: string}.');
  const given = inputFields(node, 'An input', reading);
  if (given?.name === undefined) return undefined;
  const { kind = 'str', description } = given;
  const [typed, preset] = [childOf(node, 'type'), childOf(node, 'default')];
  if (kind === 'exec' && typed)
    refuse(reading, typed.at, 'An "exec" input is a command, and has no type.', 'Remove "type".');
  const schema = kind === 'exec' ? COMMAND : (given.type ?? (typed ? {} : { type: 'string' }));
  const value = kind === 'exec' && preset ? defaultCommand(preset, '"default"', reading) : given.default;
  const required = !preset && (given.required ?? true);
  const parsed = compact({ name: given.name, kind, schema, required, default: value, description, at: node.at });
  if (preset) checkDefault(parsed, preset.at, reading);
  return parsed;
};
input.shape = inputFields.shape;

const declared = listOf(input);

export const inputs: Read<InputSyntax[]> = (node, label, reading) =>
  node.kind === 'mapping'
    ? mismatch(reading, node, label, 'a list', 'Write each input as "- {name: NAME, type: string}".')
    : declared(node, label, reading);
inputs.shape = declared.shape;

/** The schema, and those that it has to hold together with. */
function partsOf(schema: Json): Schema[] {
  if (!isObject(schema)) return [];
  return [schema, ...(Array.isArray(schema.allOf) ? schema.allOf.flatMap(partsOf) : [])];
}

/** The inputs that an object schema describes. `node` is where that schema is written. */
export function inputsOfSchema(whole: Schema, node: Node, reading: Reading): InputSyntax[] {
  const parts = partsOf(whole);
  const required = new Set(parts.flatMap((part) => (Array.isArray(part.required) ? (part.required as string[]) : [])));
  const stated = parts.map(({ properties }) => properties).filter(isObject);
  const written = childOf(node, 'properties');
  const places = new Map(written?.kind === 'mapping' ? written.entries.map(({ key, keyAt }) => [key, keyAt]) : []);
  return [...new Set([...stated.flatMap(Object.keys), ...required])].flatMap((key) => {
    const at = places.get(key) ?? node.at;
    if (key === '__proto__') return refuse(reading, at, 'An input cannot be named "__proto__".', 'Rename it.') ?? [];
    const definitions = stated.map((properties) => own(properties, key)).filter((one) => one !== undefined);
    const notes = definitions.flatMap(partsOf);
    const value = notes.find((part) => part.default !== undefined)?.default;
    const parsed: InputSyntax = compact({
      name: key,
      kind: 'str',
      schema: schemaOf(definitions.map((definition) => ({ node: definition, root: whole }))),
      required: required.has(key) && value === undefined,
      default: value,
      description: notes.find((part) => part.description)?.description as string | undefined,
      at,
    });
    checkDefault(parsed, at, reading);
    return [parsed];
  });
}
