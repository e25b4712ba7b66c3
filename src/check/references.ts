import type { InputSyntax } from '../language/syntax.ts';
import type { Source } from '../program/program.ts';
import { type Reference, referenceText } from '../program/template.ts';
import { isObject, type Schema } from '../schema/json.ts';
import { describeType, fieldOf, itemsOf } from '../schema/shape.ts';
import type { Body } from './body.ts';
import { sourceType, TEXT, valueType } from './types.ts';
import { hintFor, listed, type Node } from './unit.ts';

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

/** The hint is costly, and only the rule that reports the reference wants it. */
export interface Dangling {
  problem: string;
  hint(): string;
}

type Root = Omit<Meaning, 'schema'>;

const RUN = { type: 'object', properties: { id: TEXT, dir: TEXT }, required: ['id', 'dir'] };
const UNKNOWN: Root = { root: {}, fields: [] };

function variableType(body: Body, node: Node | undefined, name: string): Schema | undefined {
  for (let outer = node?.parent; outer; outer = outer.parent) {
    if (outer.step.kind !== 'for_each' || outer.step.as !== name) continue;
    return itemsOf(referenceType(body, { node: outer, template: true }, outer.step.items)) ?? {};
  }
  return undefined;
}

/** Whether an object schema takes keys that it does not name. */
export function isOpen(schema: Schema): boolean {
  const { properties, additionalProperties, patternProperties } = schema;
  return !!patternProperties || (additionalProperties === undefined ? !properties : additionalProperties !== false);
}

function inputRoot({ inputs, syntax, unit }: Body, [name = '', ...fields]: string[]): Root | Dangling {
  const input = inputs.get(name);
  if (input) return { root: input.kind === 'exec' ? TEXT : input.schema, fields, input };
  if (syntax.damaged.inputs || (syntax.inputSchema && isOpen(syntax.inputSchema))) return UNKNOWN;
  return {
    problem: name ? `the workflow has no input "${name}"` : 'it lacks the name of an input',
    hint: () => hintFor(unit, name, inputs.keys(), `Declare it under "inputs". Declared: ${listed(inputs.keys())}.`),
  };
}

function stepRoot(body: Body, step: Node, fields: string[]): Root {
  const sections = step.step.kind === 'agent' ? step.step.output : undefined;
  if (sections?.some(({ name }) => name === fields[0])) {
    const required = sections.filter((section) => section.required).map(({ name }) => name);
    const properties = Object.fromEntries(sections.map(({ name }) => [name, TEXT]));
    return { root: { type: 'object', properties, required }, fields, step };
  }
  const root = valueType(body, step);
  // `returns` may state only a part of what a callee gives.
  const outputs = step.callee?.summary?.workflow.contract.outputs;
  return { root: outputs && fields[0] && !fieldOf(root, fields[0]) ? outputs : root, fields, step };
}

function unknownName({ unit, steps }: Body, name: string): Dangling {
  const hint = (): string => {
    const outer = unit.nodes.find(({ step, parent }) => step.name === name && parent?.step.kind === 'parallel')?.parent;
    if (outer) return `The value of a branch is a field of its step: write ${outer.step.name}.${name}.`;
    if (name === 'inputs') return 'Write "input", with no "s".';
    if (unit.syntax?.inputs.some((input) => input.name === name))
      return `For the workflow's input, write input.${name}.`;
    return hintFor(unit, name, steps.keys(), 'A reference is task, input.NAME, a step, run.id or run.dir.');
  };
  return { problem: `there is no step "${name}"`, hint };
}

function rootOf(body: Body, { node, template }: Site, [name, ...fields]: Reference): Root | Dangling {
  const variable = variableType(body, node, name);
  if (variable) return { root: variable, fields };
  if (name === 'task') return { root: TEXT, fields };
  if (name === 'run') return { root: RUN, fields: fields.length > 0 ? fields : [''] };
  if (name === 'input') return inputRoot(body, fields);
  const step = body.steps.get(name);
  if (step) return stepRoot(body, step, fields);
  const binding = template ? node?.step.inputs.find((input) => input.name === name) : undefined;
  if (binding) return { root: sourceType(body, node, binding.source), fields };
  return body.syntax.damaged.steps || (template && node?.step.damaged) ? UNKNOWN : unknownName(body, name);
}

function unknownField({ unit }: Body, { step }: Root, schema: Schema, field: string, path: string[]): Dangling {
  const sections = path.length === 1 && step?.step.kind === 'agent' ? (step.step.output ?? []) : [];
  const names = [
    ...sections.map(({ name }) => name),
    ...Object.keys(isObject(schema.properties) ? schema.properties : {}),
  ];
  const fix = step?.callee ? `Only what the callee lists under "outputs" comes back: ${listed(names)}.` : undefined;
  const otherwise = names.length > 0 ? `It has: ${listed(names)}.` : 'Give the value a type that has fields.';
  return {
    problem: `${path.join('.')} is ${describeType(schema)}, with no field "${field}"`,
    hint: () => hintFor(unit, field, names, fix ?? otherwise),
  };
}

export function meaningOf(body: Body, site: Site, reference: Reference): Meaning | Dangling {
  const found = rootOf(body, site, reference);
  if ('problem' in found) return found;
  let schema = found.root;
  for (const [index, field] of found.fields.entries()) {
    const inner = fieldOf(schema, field);
    const path = reference.slice(0, Math.max(1, reference.length - found.fields.length + index));
    if (!inner) return unknownField(body, found, schema, field, path);
    schema = inner;
  }
  return { ...found, schema };
}

export function referenceType(body: Body, site: Site, reference: Reference): Schema {
  const meaning = meaningOf(body, site, reference);
  return 'problem' in meaning ? {} : meaning.schema;
}

export function isCommandInput({ inputs }: Body, [root, name = '']: Reference): boolean {
  return root === 'input' && inputs.get(name)?.kind === 'exec';
}

/** The first of a binding's references that names an `exec` input, as text. */
export function commandIn(body: Body, source: Source): string | undefined {
  const found = source.kind === 'ref' ? source.refs.find((reference) => isCommandInput(body, reference)) : undefined;
  return found && referenceText(found);
}
