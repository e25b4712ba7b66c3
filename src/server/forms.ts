import type { Input } from '../program/program.ts';
import { asText } from '../program/template.ts';
import { typedValue } from '../program/typed-text.ts';
import { isObject, type Json, type JsonObject, own, type Schema } from '../schema/json.ts';
import { describeType, fieldOf, itemsOf, typesOf } from '../schema/shape.ts';
import type { Field, Filled } from './views.ts';

const PLAIN = ['string', 'integer', 'number', 'boolean'];
const ANSWER = 'answer';

function soleType(schema: Schema): string {
  const types = typesOf(schema).filter((type) => type !== 'null');
  return types.every((type) => type === 'integer' || type === 'number') ? 'number' : types.join();
}

function controlFor({ schema, kind }: Input): Field['control'] {
  const type = soleType(schema);
  if (kind === 'exec') return 'json';
  if (Array.isArray(schema.enum) || type === 'boolean') return 'choice';
  if (type === 'array' && PLAIN.includes(soleType(itemsOf(schema) ?? {}))) return 'lines';
  return type === 'string' ? 'text' : type === 'number' ? 'number' : 'json';
}

export function fieldFor(input: Input): Field {
  const { name, schema, required, description = '', default: usual } = input;
  const control = controlFor(input);
  const shown = (value: Json): string =>
    control === 'lines' && Array.isArray(value) ? value.map(asText).join('\n') : asText(value);
  return {
    name,
    control,
    type: input.kind === 'exec' ? 'command, such as ["npm", "test"]' : describeType(schema),
    description,
    required,
    choices: control === 'choice' ? (Array.isArray(schema.enum) ? schema.enum : [true, false]).map(asText) : [],
    usual: usual === undefined ? undefined : shown(usual),
  };
}

/** A control that is left empty gives nothing, so that the default stands. Only a required list is then empty. */
export function valuesFrom(inputs: Input[], filled: Filled): JsonObject {
  const entries = inputs.flatMap((input): [string, Json][] => {
    const text = own(filled, input.name) ?? '';
    if (controlFor(input) !== 'lines') return text === '' ? [] : [[input.name, typedValue(input.schema, text)]];
    const lines = text.split(/\r?\n/).filter((line) => line.trim() !== '');
    const items = lines.map((line) => typedValue(itemsOf(input.schema) ?? {}, line));
    return items.length > 0 || input.required ? [[input.name, items]] : [];
  });
  return Object.fromEntries(entries);
}

export function propertiesOf(schema: Schema): Input[] {
  const required = Array.isArray(schema.required) ? schema.required : [];
  return Object.entries(isObject(schema.properties) ? schema.properties : {}).map(([name, written]) => ({
    name,
    kind: 'str',
    schema: fieldOf(schema, name) ?? {},
    required: required.includes(name),
    description: isObject(written) && typeof written.description === 'string' ? written.description : undefined,
  }));
}

/** An object is asked for property by property. */
export function answerInputs(schema: Schema = { type: 'string' }): Input[] {
  const properties = propertiesOf(schema);
  return properties.length > 0 ? properties : [{ name: ANSWER, kind: 'str', schema, required: true }];
}

export function answerFrom(schema: Schema | undefined, filled: Filled): Json {
  const values = valuesFrom(answerInputs(schema), filled);
  return propertiesOf(schema ?? {}).length > 0 ? values : (values[ANSWER] ?? null);
}
