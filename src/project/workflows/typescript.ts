import { isObject, type Json, type JsonObject, type Schema } from '../../schema/json.ts';
import { targetOf } from '../../schema/refs.ts';

/** Turns JSON Schemas into TypeScript types. A constraint that TypeScript cannot state is left to validation. */
export interface Translator {
  typeOf: (schema: Schema) => string;
  /** The aliases that the types so far refer to. */
  aliases: string[];
}

/** Text from a file stays inside its comment. */
export function docComment(text: Json | undefined): string {
  if (typeof text !== 'string' || !text.trim()) return '';
  return `/** ${text.trim().replaceAll(/\s+/g, ' ').replaceAll('*/', '* /')} */ `;
}

function joined(types: string[], operator: '|' | '&'): string {
  const distinct = [...new Set(types)];
  return distinct.length > 1 ? `(${distinct.join(` ${operator} `)})` : (distinct[0] ?? 'never');
}

function listIn(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : [];
}

type Translate = (schema: Json | undefined) => string;

function objectType(schema: JsonObject, translate: Translate): string {
  const required = listIn(schema.required);
  const properties = Object.entries(isObject(schema.properties) ? schema.properties : {});
  const fields = properties.map(([name, type]) => {
    const comment = isObject(type) ? docComment(type.description) : '';
    return `${comment}${JSON.stringify(name)}${required.includes(name) ? '' : '?'}: ${translate(type)}`;
  });
  // TypeScript holds the named fields to an index signature too, so the type of the others is left to validation.
  const others = schema.additionalProperties || schema.patternProperties ? ['[key: string]: unknown'] : [];
  if (fields.length > 0) return `{ ${[...fields, ...others].join('; ')} }`;
  return `{ [key: string]: ${schema.patternProperties ? 'Json' : translate(schema.additionalProperties)} }`;
}

function arrayType(schema: JsonObject, translate: Translate): string {
  const rest = `${translate(schema.items)}[]`;
  if (!Array.isArray(schema.prefixItems)) return rest;
  const head = schema.prefixItems.map((item, at) => `${translate(item)}${at < Number(schema.minItems) ? '' : '?'}`);
  return `[${[...head, ...(schema.items === false ? [] : [`...${rest}`])].join(', ')}]`;
}

function ownType(schema: JsonObject, translate: Translate): string | undefined {
  const literals = 'const' in schema ? [schema.const] : schema.enum;
  if (Array.isArray(literals)) {
    return joined(
      literals.map((literal) => JSON.stringify(literal)),
      '|',
    );
  }
  const { type = schema.properties && 'object' } = schema;
  if (!type) return undefined;
  const one = (name: Json): string => {
    if (name === 'object') return objectType(schema, translate);
    if (name === 'array') return arrayType(schema, translate);
    return name === 'string' || name === 'boolean' || name === 'null' ? name : 'number';
  };
  return joined([type].flat().map(one), '|');
}

export function translator(): Translator {
  const aliases: string[] = [];
  function typeOf(root: Schema): string {
    const named = new Map<string, string>();
    const alias = (reference: string): string => {
      if (!named.has(reference)) {
        const at = aliases.push('') - 1;
        named.set(reference, `Type${at + 1}`);
        aliases[at] = `type Type${at + 1} = ${translate(targetOf(reference, root))};`;
      }
      return named.get(reference) as string;
    };
    const translate: Translate = (schema) => {
      if (!isObject(schema)) return schema === false ? 'never' : 'Json';
      const unions = [schema.anyOf, schema.oneOf].filter((choices) => Array.isArray(choices));
      const parts = [
        ownType(schema, translate),
        typeof schema.$ref === 'string' ? alias(schema.$ref) : undefined,
        ...unions.map((choices) => joined(choices.map(translate), '|')),
        ...listIn(schema.allOf).map(translate),
      ].filter((part) => part !== undefined);
      return parts.length > 0 ? joined(parts, '&') : 'Json';
    };
    return translate(root);
  }
  return { typeOf, aliases };
}
