import { NONE } from '../language/objects.ts';
import type { InputSyntax } from '../language/syntax.ts';
import type { OutputField, Source } from '../program/program.ts';
import { type Reference, referenceText } from '../program/template.ts';
import type { Schema } from '../schema/json.ts';
import { arrayOf, fieldOf, itemsOf, objectOf, schemaOfValue, unionOf } from '../schema/shape.ts';
import type { Body } from './body.ts';
import { BARE_RUN, type Dangling, unknownField, unknownInput, unknownName } from './dangling.ts';
import type { Node } from './unit.ts';

/** Where a reference stands: in a step, or with none, in `outputs`. A template may name its step's own inputs. */
export interface Site {
  node?: Node;
  template?: boolean;
}

export interface Meaning {
  /** The type that it has when all has gone well. */
  schema: Schema;
  /** The fields that follow, and the type that the first is taken from. */
  fields: string[];
  root: Schema;
  step?: Node;
  input?: InputSyntax;
}

export const TEXT: Schema = { type: 'string' };
const RUN = { type: 'object', properties: { id: TEXT, dir: TEXT }, required: ['id', 'dir'] };

/** A meaning whose fields have yet to be followed. */
function rootedAt(root: Schema, fields: string[], step?: Node, input?: InputSyntax): Meaning {
  return { schema: root, root, fields, step, input };
}

const UNKNOWN = rootedAt({}, []);

function variableType(body: Body, node: Node | undefined, name: string): Schema | undefined {
  for (let outer = node?.parent; outer; outer = outer.parent) {
    if (outer.step.kind !== 'for_each' || outer.step.as !== name) continue;
    return itemsOf(referenceType(body, { node: outer, template: true }, outer.step.items)) ?? {};
  }
  return undefined;
}

/** The reference is to an input that a caller may leave out, and that has no default. */
export function mayBeLeftOut({ input }: Meaning): boolean {
  return input !== undefined && !input.required && input.default === undefined;
}

/** Whether an object schema takes keys that it does not name. */
export function isOpen(schema: Schema): boolean {
  const { properties, additionalProperties, patternProperties } = schema;
  return !!patternProperties || (additionalProperties === undefined ? !properties : additionalProperties !== false);
}

function inputRoot(body: Body, [name = '', ...fields]: string[]): Meaning | Dangling {
  const { inputs, syntax } = body;
  const input = inputs.get(name);
  if (input) return rootedAt(input.kind === 'exec' ? TEXT : input.schema, fields, undefined, input);
  if (syntax.damaged.inputs || (syntax.inputSchema && isOpen(syntax.inputSchema))) return UNKNOWN;
  return unknownInput(body, name);
}

export function stepNamed({ unit }: Body, name: string): Node | undefined {
  const place = unit.places.get(name);
  return place === undefined ? undefined : unit.steps[place];
}

function sectionsType(sections: OutputField[]): Schema {
  const required = sections.filter((section) => section.required).map(({ name }) => name);
  return { type: 'object', properties: Object.fromEntries(sections.map(({ name }) => [name, TEXT])), required };
}

function stepRoot(body: Body, step: Node, fields: string[]): Meaning {
  const sections = fields.length > 0 && step.step.kind === 'agent' ? step.step.output : undefined;
  if (sections?.some(({ name }) => name === fields[0])) return rootedAt(sectionsType(sections), fields, step);
  const root = body.typeOf(step);
  // `returns` may state only a part of what a callee gives.
  const outputs = step.callee?.summary?.workflow.contract.outputs;
  return rootedAt(outputs && fields[0] && !fieldOf(root, fields[0]) ? outputs : root, fields, step);
}

function rootOf(body: Body, { node, template }: Site, reference: Reference): Meaning | Dangling {
  const name = reference[0];
  const fields = reference.length > 1 ? reference.slice(1) : NONE;
  const variable = variableType(body, node, name);
  if (variable) return rootedAt(variable, fields);
  if (name === 'task') return rootedAt(TEXT, fields);
  if (name === 'run') return fields.length > 0 ? rootedAt(RUN, fields) : BARE_RUN;
  if (name === 'input') return inputRoot(body, fields);
  const step = stepNamed(body, name);
  if (step) return stepRoot(body, step, fields);
  const binding = template ? node?.step.inputs.find((input) => input.name === name) : undefined;
  if (binding) return rootedAt(sourceType(body, node, binding.source), fields);
  return body.syntax.damaged.steps || (template && node?.step.damaged) ? UNKNOWN : unknownName(body, name);
}

export function meaningOf(body: Body, site: Site, reference: Reference): Meaning | Dangling {
  const found = rootOf(body, site, reference);
  if ('problem' in found || found.fields.length === 0) return found;
  const { root, fields, step, input } = found;
  let schema = root;
  for (let index = 0; index < fields.length; index++) {
    const field = fields[index] as string;
    const inner = fieldOf(schema, field);
    if (!inner) {
      const path = reference.slice(0, Math.max(1, reference.length - fields.length + index));
      return unknownField(body, step, schema, field, path);
    }
    schema = inner;
  }
  return { schema, root, fields, step, input };
}

function referenceType(body: Body, site: Site, reference: Reference): Schema {
  const meaning = meaningOf(body, site, reference);
  return 'problem' in meaning ? {} : meaning.schema;
}

/** The type of a binding's value when all has gone well. */
export function sourceType(body: Body, node: Node | undefined, source: Source): Schema {
  const of = (inner: Source): Schema => sourceType(body, node, inner);
  switch (source.kind) {
    case 'value':
      return schemaOfValue(source.value);
    case 'ref':
      return unionOf(source.refs.map((reference) => referenceType(body, { node }, reference)));
    case 'object':
      return objectOf(Object.fromEntries(source.entries.map(([key, inner]) => [key, of(inner)])));
    case 'list': {
      const { length } = source.items;
      return { ...arrayOf(unionOf(source.items.map(of))), minItems: length, maxItems: length };
    }
    default:
      return TEXT;
  }
}

export function isCommandInput({ inputs }: Body, [root, name = '']: Reference): boolean {
  return root === 'input' && inputs.get(name)?.kind === 'exec';
}

/** The first of a binding's references that names an `exec` input, as text. */
export function commandIn(body: Body, source: Source): string | undefined {
  const found = source.kind === 'ref' ? source.refs.find((reference) => isCommandInput(body, reference)) : undefined;
  return found && referenceText(found);
}
