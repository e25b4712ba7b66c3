import type { StepSyntax } from '../language/syntax.ts';
import type { Contract, Effects, ToolSignature } from '../program/contract.ts';
import { digest } from '../program/digest.ts';
import type { Code } from '../program/errors.ts';
import type { Body } from './body.ts';
import { commandCount } from './commands.ts';
import { NO_EFFECTS, toolEffects } from './effects.ts';
import { ANY_RESULT } from './exits.ts';
import { toolGuarantees } from './guarantees.ts';
import { merges } from './merges.ts';
import { resultsOf } from './results.ts';
import { type Node, stepMentions } from './unit.ts';

const OF_A_TOOL: Code[] = ['RUN-001', 'RUN-002', 'SEC-004'];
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

function stepErrors(body: Body, node: Node): Code[] {
  const { step, callee } = node;
  const commands = commandCount(body, node) > 0;
  const reads = stepMentions(step).some(({ place }) => place !== 'prompt');
  const mayGiveFail =
    (step.kind === 'decide' || step.kind === 'ask') &&
    resultsOf(body, node).some((result) => result === 'fail' || result === ANY_RESULT);
  const cases: [Code, unknown][] = [
    ['RUN-002', step.returns ?? step.when],
    ['RUN-003', reads || (step.kind === 'script' ? step.secrets.length + step.inputs.length > 0 : commands)],
    ['RUN-004', step.kind === 'agent' && step.preHooks.length > 0],
    ['RUN-007', step.budget ?? (step.kind !== 'script' && step.timeoutMinutes)],
    ['RUN-008', step.kind === 'agent' && step.javascript],
    ['RUN-012', mayGiveFail || (step.kind === 'end' && step.status === 'failed')],
    ['SEC-004', commands],
    ['IMPL-001', callee && body.world.implemented.has(callee.source.name.split('@')[0] as string)],
  ];
  const beneath = step.kind === 'call' && step.generated ? OF_THE_GENERATED : callee?.workflow?.contract.errors;
  return [...(OF_A_KIND[step.kind] ?? []), ...cases.filter(([, can]) => can).map(([code]) => code), ...(beneath ?? [])];
}

export function errorsOf(body: Body, ofSteps: Map<Node, Effects>): Code[] {
  const { syntax, unit, inputs } = body;
  const codes = new Set(unit.nodes.flatMap((node) => stepErrors(body, node)));
  if (inputs.size > 0 || syntax.outputs.length > 0 || syntax.outputSchema) codes.add('RUN-002');
  for (const [node, effects] of ofSteps) if (merges(node, effects)) codes.add('RUN-009');
  if (syntax.budget) codes.add('RUN-007');
  return [...codes].sort();
}

export function toolContract(signature: ToolSignature): Contract {
  const { name, input, output, needs, once = false } = signature;
  return {
    inputs: input,
    outputs: output,
    results: ['pass'],
    errors: OF_A_TOOL,
    effects: { ...NO_EFFECTS, ...toolEffects(signature) },
    bounds: { agent_turns: 0, commands: needs === 'exec' ? 1 : 0, depth: 0, usd: 0 },
    guarantees: toolGuarantees(signature),
    hash: digest({ name, input, output, needs, once }),
  };
}
