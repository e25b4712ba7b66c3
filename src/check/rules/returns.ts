import type { Code } from '../../program/errors.ts';
import type { Schema } from '../../schema/json.ts';
import { describeType, fieldOf, objectOf, typesOf } from '../../schema/shape.ts';
import type { Body } from '../body.ts';
import { statedOutputs } from '../contract/signature.ts';
import { refuse } from '../findings.ts';
import { sourceType } from '../references.ts';
import { expressionCheck, givenType } from '../types.ts';
import { type Node, positionOf } from '../unit.ts';
import { clash, misfit } from './fit.ts';

const EXPRESSION_CODES: Record<'syntax' | 'name' | 'type', Code> = {
  syntax: 'PARSE-002',
  name: 'WIRE-003',
  type: 'COMP-004',
};

function checkExpression(body: Body, node: Node, key: 'decide' | 'when', expression: string): void {
  const check = expressionCheck(body, node, expression);
  const at = positionOf(node.step, key);
  if ('problem' in check) {
    if (check.fault === 'syntax' || !node.step.damaged)
      refuse(body.unit, EXPRESSION_CODES[check.fault], at, check.problem, check.hint);
  } else if (key === 'when' && !typesOf(check.schema).includes('boolean')) {
    const message = `"when" has to be true or false, and this is ${describeType(check.schema)}.`;
    refuse(body.unit, 'COMP-004', at, message, 'Compare the value with something, as in: count > 0.');
  }
}

function checkStep(body: Body, node: Node): void {
  const { step } = node;
  if (step.kind === 'decide') checkExpression(body, node, 'decide', step.expression);
  if (step.when !== undefined) checkExpression(body, node, 'when', step.when);
  if (!step.returns || step.damaged) return;
  const problem = (step.kind === 'decide' ? clash : misfit)(givenType(body, node), step.returns);
  if (!problem) return;
  const message = `What ${step.name} gives does not fit its "returns": ${problem}.`;
  refuse(
    body.unit,
    'COMP-004',
    positionOf(step, 'returns'),
    message,
    'Correct "returns", or leave it out to have the type derived.',
  );
}

function checkOutputs(body: Body, stated: Schema): void {
  const { unit, syntax, base } = body;
  const whose = stated === syntax.outputSchema ? '"output.schema"' : `the contract of ${base?.source.name}`;
  const hint = 'Correct "outputs", or state the type of the step that gives the value, with "returns".';
  const outputs = syntax.outputs.map((output) => ({ ...output, schema: sourceType(body, undefined, output.source) }));
  const problem = misfit(objectOf(Object.fromEntries(outputs.map(({ name, schema }) => [name, schema]))), stated);
  if (!problem) return;
  const culprit = outputs.find(({ name, schema }) => misfit(schema, fieldOf(stated, name) ?? {}));
  const at = culprit?.at ?? syntax.at.outputs ?? syntax.at.output ?? syntax.at.workflow;
  refuse(unit, 'COMP-004', at, `The outputs do not fit ${whose}: ${problem}.`, hint);
}

/** Expressions are sound, and what a step or the workflow gives fits the type that it states. */
export function checkReturns(body: Body): void {
  body.unit.typed.forEach((node) => checkStep(body, node));
  const stated = statedOutputs(body);
  if (stated && !body.syntax.damaged.outputs) checkOutputs(body, stated);
}
