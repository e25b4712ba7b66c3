import { isObject, type Json, type JsonObject } from './json.ts';
import { keysOf } from './pointer.ts';

const MAX_DEPTH = 3;
const MAX_LISTED = 12;
const BOUNDS: [keyword: string, words: string][] = [
  ['minimum', '>='],
  ['exclusiveMinimum', '>'],
  ['maximum', '<='],
  ['exclusiveMaximum', '<'],
  ['multipleOf', 'multiple of'],
  ['minLength', 'length >='],
  ['maxLength', 'length <='],
  ['minItems', 'items >='],
  ['maxItems', 'items <='],
  ['minProperties', 'keys >='],
  ['maxProperties', 'keys <='],
  ['pattern', 'matching'],
  ['format', 'format'],
];

/** A value as a message shows it. */
export function preview(value: Json): string {
  const text = typeof value === 'number' ? String(value) : JSON.stringify(value);
  return text.length > 60 ? `${text.slice(0, 59)}…` : text;
}

function listed(parts: string[], separator: string): string {
  return (parts.length > MAX_LISTED ? [...parts.slice(0, MAX_LISTED), '…'] : parts).join(separator);
}

function describeObject({ properties, required }: JsonObject, depth: number): string {
  const needed = (Array.isArray(required) ? required : []) as string[];
  const fields = { ...Object.fromEntries(needed.map((key) => [key, true])), ...(isObject(properties) && properties) };
  const parts = Object.entries(depth < MAX_DEPTH ? fields : {}).map(
    ([key, field]) => `${key}${needed.includes(key) ? '' : '?'}: ${describe(field, depth + 1)}`,
  );
  return parts.length > 0 ? `{${listed(parts, ', ')}}` : 'object';
}

function describeArray({ prefixItems, items = true }: JsonObject, depth: number): string {
  if (Array.isArray(prefixItems))
    return `[${listed(
      prefixItems.map((item) => describe(item, depth + 1)),
      ', ',
    )}]`;
  const item = describe(items, depth + 1);
  return /^(\S+|\{.*\})$/.test(item) && !item.includes('} | ') ? `${item}[]` : `(${item})[]`;
}

function describeOwn(node: JsonObject, depth: number): string {
  const implied = (node.properties ?? node.required) ? 'object' : (node.items ?? node.prefixItems) ? 'array' : 'any';
  const types = ([node.type ?? implied].flat() as string[]).map((type) => {
    if (type === 'object') return describeObject(node, depth);
    return type === 'array' ? describeArray(node, depth) : type;
  });
  const bounds = BOUNDS.filter(([key]) => key in node).map(
    ([key, words]) => `${words} ${node[key] as string | number}`,
  );
  if (node.uniqueItems) bounds.push('unique');
  return types.join(' | ') + (bounds.length > 0 ? ` (${bounds.join(', ')})` : '');
}

function describe(node: Json, depth: number): string {
  if (!isObject(node)) return node === false ? 'nothing' : 'any';
  if (node.const !== undefined) return preview(node.const);
  if (Array.isArray(node.enum)) return listed(node.enum.map(preview), ' | ');
  if (isObject(node.not) && Object.keys(node.not).length === 0) return 'nothing';
  const each = (list: Json | undefined): string[] =>
    Array.isArray(list) ? list.map((one) => describe(one, depth)) : [];
  const parts = [
    typeof node.$ref === 'string' ? (keysOf(node.$ref).at(-1) ?? 'itself') : '',
    describeOwn(node, depth),
    listed([...new Set(each(node.anyOf ?? node.oneOf))], ' | '),
    ...each(node.allOf),
  ].filter((part) => part !== '' && part !== 'any');
  return [...new Set(parts)].join(' & ') || 'any';
}

/** A type on one line, such as `{score: integer (>= 0), tags?: string[]}`. */
export function describeType(schema: Json): string {
  return describe(schema, 0);
}
