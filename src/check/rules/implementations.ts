import type { InputSyntax } from '../../language/syntax.ts';
import type { Body } from '../body.ts';
import { baseUnitOf } from '../call-graph.ts';
import { refuse } from '../findings.ts';
import { contractOf } from '../sources.ts';
import type { Unit, World } from '../unit.ts';
import { misfit } from './fit.ts';

/** For `NAME@IMPL`, the file `NAME`. */
export function baseOf(world: World, unit: Unit): Unit | undefined {
  const name = contractOf(unit.source.name);
  if (name === undefined) return undefined;
  const found = world.sources.workflow(name, unit.source);
  if (!('missing' in found)) return baseUnitOf(world, found);
  const message = `${unit.source.name} is an implementation of ${name}, and there is no such workflow.`;
  refuse(
    unit,
    'COMP-004',
    0,
    message,
    `Write ${name}.yaml beside it, with the contract's inputs and "output: {schema}".`,
  );
  return undefined;
}

function inputProblem(input: InputSyntax, promised: InputSyntax | undefined): string | undefined {
  if (!promised) return input.required ? 'it is required, and the contract has no such input' : undefined;
  if (promised.kind !== input.kind) return `its kind is "${input.kind}", and the contract's is "${promised.kind}"`;
  return input.required && !promised.required
    ? 'it is required, and the contract lets a caller leave it out'
    : misfit(promised.schema, input.schema);
}

/** Every call that the contract admits has to be one that the implementation takes. */
export function checkImplementation({ world, unit, syntax, base }: Body): void {
  const { source } = unit;
  const statesContract = source.origin === 'author' && source.inCatalog && world.implemented.has(source.name);
  const contract = base ?? (statesContract ? unit : undefined);
  if (!contract?.syntax) return;
  const { name } = contract.source;
  const { inputs, outputSchema, damaged } = contract.syntax;
  if (!outputSchema && !damaged.anywhere) {
    const message = `${name} has several implementations, so it has to state what they all return.`;
    refuse(contract, 'COMP-004', 0, message, 'Add "output: {schema: …}", with an object schema of its outputs.');
  }
  if (!base || damaged.inputs) return;
  for (const input of syntax.inputs) {
    const problem = inputProblem(
      input,
      inputs.find((promised) => promised.name === input.name),
    );
    const message = `The input "${input.name}" does not fit the contract of ${name}: ${problem}.`;
    if (problem)
      refuse(unit, 'COMP-004', input.at, message, `Declare it as ${name} does. An input of its own needs a default.`);
  }
  const problem = outputSchema && syntax.outputSchema && misfit(syntax.outputSchema, outputSchema);
  const hint = 'Correct it, or leave it out to take that of the contract.';
  if (problem)
    refuse(
      unit,
      'COMP-004',
      syntax.at.output ?? 0,
      `"output.schema" does not fit the contract of ${name}: ${problem}.`,
      hint,
    );
}
