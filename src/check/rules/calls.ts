import type { BindingSyntax } from '../../language/syntax.ts';
import type { Input } from '../../program/program.ts';
import { readsInput } from '../../program/when.ts';
import { isObject, type Schema } from '../../schema/json.ts';
import { remembered } from '../../schema/memory.ts';
import { fieldOf, nullable } from '../../schema/shape.ts';
import type { Body } from '../body.ts';
import { argvOf } from '../commands.ts';
import { hintFor, listed, refuse } from '../findings.ts';
import { commandIn, isCommandInput, isOpen, sourceType } from '../references.ts';
import { type Node, targetOf } from '../unit.ts';
import { bindingMisfit, clash, misfit } from './fit.ts';

type Parameter = Pick<Input, 'name' | 'kind' | 'schema' | 'required'>;

/** What a workflow or a tool takes. */
interface Callable {
  name: string;
  parameters: Map<string, Parameter>;
  required: Parameter[];
  /** It takes arguments that it does not name. */
  open: boolean;
  isTool: boolean;
}

function toolParameters(input: Schema): Parameter[] {
  const required = Array.isArray(input.required) ? (input.required as string[]) : [];
  const names = new Set([...Object.keys(isObject(input.properties) ? input.properties : {}), ...required]);
  return [...names].map((name) => ({
    name,
    kind: 'str',
    schema: fieldOf(input, name) ?? {},
    required: required.includes(name),
  }));
}

function taking(name: string, parameters: Parameter[], open: boolean, isTool: boolean): Callable {
  const required = parameters.filter((parameter) => parameter.required);
  return { name, parameters: new Map(parameters.map((one) => [one.name, one])), required, open, isTool };
}

function callableOf({ tool, callee }: Node): Callable | undefined {
  if (tool) return taking(tool.name, toolParameters(tool.input), isOpen(tool.input), true);
  if (!callee?.summary) return undefined;
  const { name, inputs, contract } = callee.summary.workflow;
  return taking(name, inputs, isOpen(contract.inputs) || !!callee.syntax?.damaged.inputs, false);
}

/** A command goes through a call as a command, and a value as a value. Gives whether the kinds agree. */
function checkKind(body: Body, { name, source, at }: BindingSyntax, kind: Input['kind'], callee: string): boolean {
  const isCommand = source.kind === 'ref' ? source.refs.every((one) => isCommandInput(body, one)) : !!argvOf(source);
  if (kind === 'exec' && !isCommand) {
    const hint = 'Bind it with {exec: [PROGRAM, ARGUMENT, …]}, or pass on an input whose kind is "exec".';
    refuse(body.unit, 'WIRE-002', at, `The input "${name}" of ${callee} is a command, and is given a value.`, hint);
    return false;
  }
  if (kind === 'str' && (source.kind === 'exec' || commandIn(body, source))) {
    const hint = `Declare it in ${callee} with "kind: exec", or run the command in a step and bind that step.`;
    refuse(body.unit, 'WIRE-002', at, `The input "${name}" of ${callee} is a value, and is given a command.`, hint);
    return false;
  }
  return true;
}

function checkArgument(body: Body, node: Node, callable: Callable, binding: BindingSyntax, parameter: Parameter): void {
  const { source, name, at } = binding;
  if (!callable.isTool && !checkKind(body, binding, parameter.kind, callable.name)) return;
  if (parameter.kind === 'exec' && (source.kind === 'exec' || source.kind === 'ref')) return;
  const type = sourceType(body, node, source);
  // A tool's schema is full of bounds, such as a path that is not empty, which no caller would restate.
  const against = (schema: Schema): string | undefined =>
    bindingMisfit(source, type, schema, callable.isTool ? clash : misfit);
  const problem = against(parameter.schema);
  // A null for an optional input means that it is left out.
  if (!problem || (!parameter.required && !against(nullable(parameter.schema)))) return;
  const hint = 'Change the value, or state its type more exactly where it is made, with "returns" or "type".';
  refuse(body.unit, 'COMP-004', at, `The input "${name}" of ${callable.name} cannot take this: ${problem}.`, hint);
}

function checkArguments(body: Body, node: Node, callable: Callable): void {
  const { unit } = body;
  const { step } = node;
  const { parameters } = callable;
  const when = step.when ?? (node.parent?.step.kind === 'for_each' ? node.parent.step.when : undefined);
  for (const binding of step.inputs) {
    const { name, at } = binding;
    const parameter = parameters.get(name);
    if (parameter) checkArgument(body, node, callable, binding, parameter);
    else if (!callable.open && !readsInput(when, name)) {
      const hint = hintFor(unit, name, parameters.keys(), `Its inputs are: ${listed(parameters.keys())}.`);
      refuse(unit, 'WIRE-001', at, `${callable.name} has no input "${name}".`, hint);
    }
  }
  if (step.damaged || callable.required.length === 0) return;
  const bound = new Set(step.inputs.map(({ name }) => name));
  for (const { name, kind } of callable.required) {
    if (bound.has(name)) continue;
    const hint = kind === 'exec' ? `Add inputs: {${name}: {exec: [PROGRAM, …]}}.` : `Add args: {${name}: VALUE}.`;
    refuse(
      unit,
      'WIRE-001',
      targetOf(step),
      `The input "${name}" of ${callable.name} is required, and ${step.name} does not bind it.`,
      hint,
    );
  }
}

/** Each call binds what its workflow or tool takes. */
export function checkCalls(body: Body): void {
  const callables = new Map<unknown, Callable | undefined>();
  body.unit.nodes.forEach((node) => {
    const called = node.tool ?? node.callee;
    if (!called) return;
    const callable = remembered(callables, called, () => callableOf(node));
    if (callable) checkArguments(body, node, callable);
  });
}
