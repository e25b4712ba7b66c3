import { isObject, type Schema } from '../schema/json.ts';
import { describeType } from '../schema/shape.ts';
import type { Body } from './body.ts';
import { hintFor, listed } from './findings.ts';
import type { Node } from './unit.ts';

/** Why a reference stands for nothing. The hint is costly, and only the rule that reports the reference wants it. */
export interface Dangling {
  problem: string;
  hint(): string;
}

export const BARE_RUN: Dangling = { problem: 'it lacks a field', hint: () => 'Write run.id or run.dir.' };

export function unknownInput({ unit, inputs }: Body, name: string): Dangling {
  return {
    problem: name ? `the workflow has no input "${name}"` : 'it lacks the name of an input',
    hint: () => hintFor(unit, name, inputs.keys(), `Declare it under "inputs". Declared: ${listed(inputs.keys())}.`),
  };
}

export function unknownName({ unit }: Body, name: string): Dangling {
  const hint = (): string => {
    const outer = unit.nodes.find(({ step, parent }) => step.name === name && parent?.step.kind === 'parallel')?.parent;
    if (outer) return `The value of a branch is a field of its step: write ${outer.step.name}.${name}.`;
    if (name === 'inputs') return 'Write "input", with no "s".';
    if (unit.syntax?.inputs.some((input) => input.name === name))
      return `For the workflow's input, write input.${name}.`;
    return hintFor(unit, name, unit.places.keys(), 'A reference is task, input.NAME, a step, run.id or run.dir.');
  };
  return { problem: `there is no step "${name}"`, hint };
}

export function unknownField(
  { unit }: Body,
  step: Node | undefined,
  schema: Schema,
  field: string,
  path: string[],
): Dangling {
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
