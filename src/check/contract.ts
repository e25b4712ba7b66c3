import type { StepSyntax } from '../language/syntax.ts';
import { isGranted } from '../program/authority.ts';
import type { Contract, Effects, Guarantees, ToolSignature } from '../program/contract.ts';
import { digest } from '../program/digest.ts';
import type { Code } from '../program/errors.ts';
import type { Body } from './body.ts';
import { commandCount, commandsOf } from './commands.ts';
import { NO_EFFECTS, PERMIT_KEYS, toolEffects, uncacheable } from './effects.ts';
import { merges } from './merges.ts';
import { mentionsOf, type Node, stepMentions } from './unit.ts';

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
  const cases: [Code, unknown][] = [
    ['RUN-002', step.returns ?? step.when],
    ['RUN-003', reads || (step.kind === 'script' ? step.secrets.length + step.inputs.length > 0 : commands)],
    ['RUN-004', step.kind === 'agent' && step.preHooks.length > 0],
    ['RUN-007', step.budget ?? (step.kind !== 'script' && step.timeoutMinutes)],
    ['RUN-008', step.kind === 'agent' && step.javascript],
    ['RUN-012', step.kind === 'end' && step.status === 'failed'],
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

function isPure(effects: Effects): boolean {
  return !effects.agents && !effects.person && !PERMIT_KEYS.some((key) => isGranted(effects[key]));
}

export function guaranteesOf({ world, unit, syntax }: Body, effects: Effects, commands: boolean): Guarantees {
  const { nodes, calls } = unit;
  const beneath = (key: keyof Guarantees): boolean =>
    calls.every(({ callee }) => callee.summary?.workflow.contract.guarantees[key]);
  const namesItsRun = mentionsOf(unit, syntax).some(({ reference }) => reference[0] === 'run');
  const runsOnce = ({ step, tool, tools }: Node): boolean =>
    step.kind === 'script'
      ? !!step.once
      : step.kind === 'call'
        ? step.generated
        : !!tool?.once || tools.some((name) => world.tools.get(name)?.once);
  const trusts = nodes.some((node) => commandsOf(node).some(({ trusted }) => trusted));
  const runsBare = world.sources.settings.sandbox === 'off' && isGranted(effects.exec);
  return {
    deterministic: isPure(effects) && !commands && !namesItsRun && beneath('deterministic'),
    safe_to_repeat: !nodes.some(runsOnce) && beneath('safe_to_repeat'),
    cacheable: uncacheable(effects, commands) === undefined,
    sandboxed: !trusts && !runsBare && !isGranted(effects.tools) && beneath('sandboxed'),
  };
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
    guarantees: {
      deterministic: false,
      safe_to_repeat: !once,
      cacheable: needs === 'read',
      sandboxed: needs !== 'tools',
    },
    hash: digest({ name, input, output, needs, once }),
  };
}
