import { isObject, type Json, type JsonObject, own, type Schema } from './json.ts';
import { JSON_TYPES, KEYWORDS } from './keywords.ts';
import { keysOf } from './pointer.ts';
import { asSchema, mapSubschemas, targetOf } from './refs.ts';

export type TypeResult = { schema: Schema } | { problem: string; hint: string };

type Suggest = (word: string, known: string[]) => string | undefined;

/** Types that each use the one before twice would otherwise double at every step. */
const MAX_NODES = 50_000;
/** Their schemas speak of the same value, so a loop through them alone never ends. */
const SAME_VALUE = ['allOf', 'anyOf', 'oneOf', 'not', 'if', 'then', 'else', 'dependentSchemas'];
const NOT_KEPT = /^(x-|\$(defs|schema|id|anchor)$|definitions$)/;
const FORMS = 'Write string, integer, number, boolean, object, any, TYPE[], a name from types, or a JSON Schema.';

interface Reading {
  types: Readonly<Record<string, Json>>;
  suggest?: Suggest;
  nodes: number;
  /** The definitions that are being expanded, and how deep in the value each began. */
  open: Map<Json, number>;
  /** Those that turned out to contain themselves. */
  recursive: Map<Json, string>;
  definitions: Map<string, Json>;
}

class TypeProblem extends Error {
  readonly hint: string;

  constructor(problem: string, hint: string) {
    super(problem);
    this.hint = hint;
  }
}

function unknown(reading: Reading, what: string, word: string, known: string[], otherwise: string): TypeProblem {
  const near = reading.suggest?.(word, known);
  return new TypeProblem(`Unknown ${what} "${word}".`, near ? `Did you mean "${near}"?` : otherwise);
}

/** A definition is written out where it is used. Only one that contains itself also goes into `$defs`. */
function expand(reading: Reading, name: string, definition: Json, root: Json, depth: number): Json {
  const { open, recursive, definitions } = reading;
  if (open.get(definition) === depth) {
    throw new TypeProblem(
      `The type ${name} is defined as itself.`,
      'A type can use itself only in a property or an item.',
    );
  }
  if (open.has(definition)) {
    const stem = name.replace(/\W|^_/g, 'X');
    const taken = [...recursive.values()].includes(stem);
    if (!recursive.has(definition)) recursive.set(definition, taken ? `${stem}_${recursive.size}` : stem);
    return { $ref: `#/$defs/${recursive.get(definition)}` };
  }
  open.set(definition, depth);
  const schema = read(reading, definition, root, depth);
  open.delete(definition);
  const key = recursive.get(definition);
  if (key && !definitions.has(key)) definitions.set(key, schema);
  return schema;
}

function readName(reading: Reading, name: string, depth: number): Json {
  if (name.endsWith('[]')) return { type: 'array', items: readName(reading, name.slice(0, -2), depth + 1) };
  if (name === 'any') return {};
  if (JSON_TYPES.includes(name)) return { type: name };
  const definition = own(reading.types, name);
  if (definition !== undefined) return expand(reading, name, definition, definition, depth);
  throw unknown(reading, 'type', name, [...Object.keys(reading.types), ...JSON_TYPES, 'any'], FORMS);
}

function readRef(reading: Reading, ref: string, root: Json, depth: number): Json {
  const target = targetOf(ref, root);
  if (target !== undefined) return expand(reading, keysOf(ref).at(-1) || 'Root', target, root, depth);
  const name = ref.replace(/^#\/(types|\$defs|definitions)\//, '');
  if (own(reading.types, name) !== undefined) return readName(reading, name, depth);
  throw new TypeProblem(
    `$ref "${ref}" points to nothing.`,
    'Point inside this schema (#/$defs/NAME), or name one of types.',
  );
}

function keywordsOf(reading: Reading, node: JsonObject): JsonObject {
  const kept = Object.entries(node).filter(([keyword]) => !NOT_KEPT.test(keyword));
  for (const [keyword, value] of kept) {
    const rule = KEYWORDS.get(keyword);
    const fields = `The fields of an object go under properties: {type: object, properties: {${keyword}: …}}.`;
    if (!rule) throw unknown(reading, 'schema keyword', keyword, [...KEYWORDS.keys()], fields);
    if (!rule.accepts(value))
      throw new TypeProblem(`Bad value for ${keyword} in a schema.`, `${keyword} takes ${rule.takes}.`);
  }
  return Object.fromEntries(kept);
}

function both(base: Json, more: JsonObject): Json {
  const onlyNotes = Object.keys(more).every((keyword) =>
    /^(description|title|default|examples|enum|m(in|ax).*)$/.test(keyword),
  );
  const schema = asSchema(base);
  const clash = Object.keys(more).some((keyword) => keyword in schema && keyword !== 'description');
  return onlyNotes && !clash ? { ...schema, ...more } : { ...more, allOf: [base, ...((more.allOf as Json[]) ?? [])] };
}

function read(reading: Reading, node: Json, root: Json, depth: number): Json {
  if (++reading.nodes > MAX_NODES) {
    throw new TypeProblem(`This type has more than ${MAX_NODES} parts when it is written out.`, 'Use a simpler type.');
  }
  if (typeof node === 'boolean') return node;
  if (typeof node === 'string') return readName(reading, node, depth);
  if (!isObject(node)) throw new TypeProblem(`${JSON.stringify(node)} is not a type.`, FORMS);
  const { $ref, ...keywords } = keywordsOf(reading, node);
  const name = typeof keywords.type === 'string' && !JSON_TYPES.includes(keywords.type) ? keywords.type : undefined;
  if (name !== undefined) delete keywords.type;
  const stated = mapSubschemas(keywords, (inner, [keyword = '']) =>
    read(reading, inner, root, SAME_VALUE.includes(keyword) ? depth : depth + 1),
  );
  const named = name === undefined ? stated : asSchema(both(readName(reading, name, depth), stated));
  return typeof $ref === 'string' ? both(readRef(reading, $ref, root, depth), named) : named;
}

/** A type as a user writes it, as a schema that stands alone. Names and shorthands work at any depth. */
export function toSchema(type: Json, types: Readonly<Record<string, Json>> = {}, suggest?: Suggest): TypeResult {
  const reading: Reading = { types, suggest, nodes: 0, open: new Map(), recursive: new Map(), definitions: new Map() };
  try {
    if (typeof type === 'boolean') throw new TypeProblem(`${type} is not a type.`, FORMS);
    const schema = asSchema(isObject(type) ? expand(reading, 'Root', type, type, 0) : read(reading, type, type, 0));
    const { definitions } = reading;
    return { schema: definitions.size === 0 ? schema : { ...schema, $defs: Object.fromEntries(definitions) } };
  } catch (error) {
    if (error instanceof TypeProblem) return { problem: error.message, hint: error.hint };
    if (error instanceof RangeError) return { problem: 'This type is nested too deeply.', hint: 'Use a simpler type.' };
    throw error;
  }
}
