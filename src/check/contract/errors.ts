import type { StepSyntax } from '../../language/syntax.ts';
import type { Code } from '../../program/errors.ts';
import type { Body } from '../body.ts';
import { commandCount } from '../commands.ts';
import { ANY_RESULT } from '../flow/exits.ts';
import { resultsOf } from '../flow/results.ts';
import { contractOf } from '../sources.ts';
import { type Conduct, type Node, stepMentions } from '../unit.ts';
import { merges } from './merges.ts';

export const OF_A_TOOL: Code[] = ['RUN-001', 'RUN-002', 'SEC-004'];
const OF_A_KIND: Partial<Record<StepSyntax['kind'], Code[]>> = {
  agent: ['RUN-006', 'RUN-007', 'RUN-010'],
  script: ['RUN-001'],
  tool: OF_A_TOOL,
  decide: ['RUN-002'],
  for_each: ['RUN-002', 'RUN-003', 'RUN-005'],
};
/** A generated workflow may be refused on arrival, and may hold a step of any kind. */
const OF_THE_GENERATED: Code[] = [
  ...(['PARSE-001', 'PARSE-002', 'COMP-001', 'COMP-002', 'COMP-003', 'COMP-004', 'COMP-005'] as const),
  ...([
    'FLOW-001',
    'FLOW-003',
    'FLOW-004',
    'FLOW-005',
    'FLOW-006',
    'WIRE-001',
    'WIRE-002',
    'WIRE-003',
    'WIRE-006',
  ] as const),
  ...(['SEC-003', 'SEC-005', 'SEC-006', 'RUN-004', 'RUN-008', 'RUN-009', 'RUN-012'] as const),
  ...Object.values(OF_A_KIND).flat(),
];

function addStepErrors(body: Body, node: Node, codes: Set<Code>): void {
  const { step, callee } = node;
  const commands = commandCount(body, node) > 0;
  const reads = stepMentions(step).some(({ place }) => place !== 'prompt');
  const mayGiveFail =
    (step.kind === 'decide' || step.kind === 'ask') &&
    resultsOf(body, node).some((result) => result === 'fail' || result === ANY_RESULT);
  if (step.returns ?? step.when) codes.add('RUN-002');
  if (reads || (step.kind === 'script' ? step.secrets.length + step.inputs.length > 0 : commands)) codes.add('RUN-003');
  if (step.kind === 'agent' && step.preHooks.length > 0) codes.add('RUN-004');
  if (step.budget ?? (step.kind !== 'script' && step.timeoutMinutes)) codes.add('RUN-007');
  if (step.kind === 'agent' && step.javascript) codes.add('RUN-008');
  if (mayGiveFail || (step.kind === 'end' && step.status === 'failed')) codes.add('RUN-012');
  if (commands) codes.add('SEC-004');
  if (callee && body.world.implemented.has(contractOf(callee.source.name) ?? callee.source.name)) codes.add('IMPL-001');
  const beneath = step.kind === 'call' && step.generated ? OF_THE_GENERATED : callee?.workflow?.contract.errors;
  beneath?.forEach((code) => codes.add(code));
}

/** The codes that a run of the workflow may fail with. */
export function errorsOf(body: Body, ofSteps: Conduct['ofSteps']): Code[] {
  const { syntax, unit, inputs } = body;
  const kinds = new Set(unit.nodes.map(({ step }) => step.kind));
  const codes = new Set([...kinds].flatMap((kind) => OF_A_KIND[kind] ?? []));
  ofSteps.forEach((effects, node) => {
    addStepErrors(body, node, codes);
    if (merges(node, effects)) codes.add('RUN-009');
  });
  if (inputs.size > 0 || syntax.outputs.length > 0 || syntax.outputSchema) codes.add('RUN-002');
  if (syntax.budget) codes.add('RUN-007');
  return [...codes].sort();
}
