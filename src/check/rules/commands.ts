import type { At, BindingSyntax } from '../../language/syntax.ts';
import { isGranted, type Permits } from '../../program/authority.ts';
import { enforceableOnCommands } from '../../program/grants.ts';
import { type Reference, referencesIn, referenceText } from '../../program/template.ts';
import type { Body } from '../body.ts';
import { literal } from '../commands.ts';
import { conductOf } from '../contract/conduct.ts';
import { together } from '../contract/effects.ts';
import { refuse, warn } from '../findings.ts';
import { programTextIn } from '../interpreters.ts';
import { type Command, type Node, positionOf, stepMentions } from '../unit.ts';

const AS_DATA =
  'Pass the value through "env" or "stdin", or as an argument after the program text, where it stays data.';
const CHOOSES = 'would choose the program that runs';
const OUR_COMMANDS = /heddle|wf/;
const NESTED_RUN = /^(?:\S*\/)?(?:npx )?(?:heddle run|wf) (\w[\w@./-]*)(?: |$)/;

/** The references that would be run as code, each with the reason. */
function referencesRun({ commands }: Node, line: BindingSyntax | undefined): [Reference, string][] {
  const found: [Reference, string][] = [];
  for (const { argv, stdin } of commands) {
    for (const { program, text } of programTextIn(argv, stdin)) {
      const problem = `is in the program text of ${program}, which would run it as code`;
      for (const reference of referencesIn(text)) found.push([reference, problem]);
    }
    if (literal(argv[0]) !== undefined) continue;
    for (const reference of referencesIn(argv[0] ?? [])) found.push([reference, CHOOSES]);
  }
  for (const { reference } of line?.mentions ?? [])
    found.push([reference, 'is in a command line, where a shell would run it as code']);
  return found;
}

function checkProgramText({ unit }: Body, node: Node): void {
  const { step, tool } = node;
  const line = tool?.needs === 'exec' ? step.inputs.find(({ name }) => name === 'command') : undefined;
  const mentions = stepMentions(step);
  if (mentions.length === 0) return;
  const run = referencesRun(node, line);
  const problems = run.length > 0 ? new Map(run) : undefined;
  for (const { reference, at, place } of mentions) {
    const problem = place === 'command' ? CHOOSES : problems?.get(reference);
    if (!problem) continue;
    refuse(
      unit,
      'SEC-005',
      at,
      `${referenceText(reference)} ${problem}.`,
      line ? `Use a "script" step. ${AS_DATA}` : AS_DATA,
    );
  }
}

function checkNestedRun({ unit }: Body, { argv, at }: Command): void {
  if (!argv.some((word) => OUR_COMMANDS.test(literal(word) ?? ''))) return;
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

/** `node` is the step that has the block, if the workflow does not. */
function checkEnforceable(body: Body, { read, write }: Permits, at: At, node?: Node): void {
  const patterns = [read, write].flatMap((grant) => (grant === true ? [] : grant));
  for (const pattern of patterns.filter((one) => !enforceableOnCommands(one))) {
    const { effects, ofSteps } = conductOf(body.world, body.unit);
    if (!isGranted((node ? together(ofSteps.get(node) ?? []) : effects).exec)) return;
    const message = `Commands run beneath this block, and the sandbox cannot hold them to "${pattern}".`;
    const hint = 'Write a path, "DIR/**" or "**". Other globs work only where "exec" permits no command.';
    refuse(body.unit, 'SEC-006', at, message, hint);
  }
}

/** No value becomes code, and each restriction on a command can be enforced. */
export function checkCommands(body: Body): void {
  const { unit, syntax, world } = body;
  const isSandboxed = world.sources.settings.sandbox !== 'off';
  if (isSandboxed && syntax.permits) checkEnforceable(body, syntax.permits, syntax.at.permits ?? 0);
  unit.nodes.forEach((node) => {
    const { step, commands, tool } = node;
    if (commands.length > 0 || tool?.needs === 'exec' || step.damaged) checkProgramText(body, node);
    for (const command of commands) checkNestedRun(body, command);
    if (isSandboxed && step.permits) checkEnforceable(body, step.permits, positionOf(step, 'permits'), node);
  });
}
