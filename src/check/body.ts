import type { InputSyntax, WorkflowSyntax } from '../language/syntax.ts';
import type { Schema } from '../schema/json.ts';
import { valueType } from './types.ts';
import type { Node, Unit, World } from './unit.ts';

/** A workflow that parses, while it is being checked. Its callees are done. */
export interface Body {
  world: World;
  unit: Unit;
  syntax: WorkflowSyntax;
  base?: Unit;
  /** Its own, and those that it has from `base`. */
  inputs: Map<string, InputSyntax>;
  /** The names of those that some reference reads, once the wiring has been checked. */
  read: Set<string | undefined>;
  /** Some input is a command. */
  takesCommands: boolean;
  /** The type of a step's value, which references need and which may itself follow references. */
  typeOf(node: Node): Schema;
  /** How many such types are being worked out, one inside another. */
  nesting: number;
}

export function bodyOf(world: World, unit: Unit, syntax: WorkflowSyntax): Body {
  const { base } = unit;
  const inputs = new Map([...(base?.syntax?.inputs ?? []), ...syntax.inputs].map((input) => [input.name, input]));
  const takesCommands = [...inputs.values()].some(({ kind }) => kind === 'exec');
  const typeOf = (node: Node): Schema => valueType(body, node);
  const body: Body = { typeOf, world, unit, syntax, base, inputs, read: new Set(), takesCommands, nesting: 0 };
  return body;
}
