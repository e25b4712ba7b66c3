import type { At } from '../../language/syntax.ts';
import { isGranted, type Permits } from '../../program/authority.ts';
import type { Effects } from '../../program/contract.ts';
import { enforceableOnCommands } from '../../program/grants.ts';
import { type Reference, referencesIn, referenceText } from '../../program/template.ts';
import type { Body } from '../body.ts';
import { type Command, commandsOf, literal } from '../commands.ts';
import { programTextIn } from '../interpreters.ts';
import { type Node, positionOf, refuse, stepMentions, warn } from '../unit.ts';

const AS_DATA =
  'Pass the value through "env" or "stdin", or as an argument after the program text, where it stays data.';
const NESTED_RUN = /^(?:\S*\/)?(?:npx )?(?:heddle run|wf) (\w[\w@./-]*)(?: |$)/;

function checkProgramText({ unit }: Body, node: Node, commands: Command[]): void {
  const { step, tool } = node;
  const mentions = stepMentions(step);
  if (mentions.length === 0) return;
  const found = new Map<Reference, string>();
  for (const { argv, stdin } of commands) {
    for (const { program, text } of programTextIn(argv, stdin)) {
      for (const reference of referencesIn(text))
        found.set(reference, `is in the program text of ${program}, which would run it as code`);
    }
    for (const reference of referencesIn(argv[0] ?? [])) found.set(reference, 'would choose the program that runs');
  }
  const line = tool?.needs === 'exec' ? step.inputs.find(({ name }) => name === 'command') : undefined;
  for (const { reference } of line?.mentions ?? [])
    found.set(reference, 'is in a command line, where a shell would run it as code');
  for (const { reference, at, place } of mentions) {
    const problem = place === 'command' ? 'would choose the program that runs' : found.get(reference);
    const hint = line ? `Use a "script" step. ${AS_DATA}` : AS_DATA;
    if (problem) refuse(unit, 'SEC-005', at, `${referenceText(reference)} ${problem}.`, hint);
  }
}

function checkNestedRun({ unit }: Body, { argv, at }: Command): void {
  const lines = [
    argv.map((word) => literal(word) ?? '{{').join(' '),
    ...programTextIn(argv).map(({ text }) => literal(text) ?? ''),
  ];
  const name = lines
    .flatMap((line) => line.split(/[;&|\n]/))
    .map((line) => NESTED_RUN.exec(line.trim())?.[1])
    .find(Boolean);
  if (!name) return;
  const message = `This command starts ${name} as a run of its own, outside this run's types, budget and trace.`;
  warn(unit, 'FLOW-007', at, message, `Call it instead, with "workflow: ${name}".`);
}

function checkEnforceable({ unit }: Body, permits: Permits | undefined, at: At, effects: Effects): void {
  if (!permits || !isGranted(effects.exec)) return;
  for (const pattern of [permits.read, permits.write].flatMap((grant) => (grant === true ? [] : grant))) {
    if (enforceableOnCommands(pattern)) continue;
    const hint = 'Write a path, "DIR/**" or "**". Other globs work only where "exec" permits no command.';
    refuse(
      unit,
      'SEC-006',
      at,
      `Commands run beneath this block, and the sandbox cannot hold them to "${pattern}".`,
      hint,
    );
  }
}

/** No value becomes code, and each restriction on a command can be enforced. */
export function checkCommands(body: Body, effects: Effects, ofSteps: Map<Node, Effects>): void {
  const { unit, syntax, world } = body;
  for (const node of unit.nodes) {
    const commands = commandsOf(node);
    checkProgramText(body, node, commands);
    for (const command of commands) checkNestedRun(body, command);
  }
  if (world.sources.settings.sandbox === 'off') return;
  checkEnforceable(body, syntax.permits, syntax.at.permits ?? 0, effects);
  for (const [{ step }, own] of ofSteps) checkEnforceable(body, step.permits, positionOf(step, 'permits'), own);
}
