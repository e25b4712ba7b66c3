import type { Decision, Shown, StepOutcome } from '../journal/events.ts';
import { BEFORE_GATE } from '../journal/fold-steps.ts';
import type { Gate, Step } from '../program/program.ts';
import { asText, clip, unavailable } from '../program/template.ts';
import { hold } from './holds.ts';
import { lookUp, type Reader, render, Unavailable, valueOf } from './references.ts';
import type { Visit } from './run.ts';

export const SHOWN_CHARACTERS = 1_000_000;

async function changes({ run, changes: inWorktree }: Visit): Promise<string | undefined> {
  if (inWorktree) return clip(await inWorktree(), SHOWN_CHARACTERS) || undefined;
  const base = run.state.start.tree;
  // People edit files while a run waits, so the tree is read afresh.
  const now = base && (await run.host.workspace.tree());
  return base && now && now !== base ? clip(await run.host.workspace.diff(base, now), SHOWN_CHARACTERS) : undefined;
}

function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word);
}

async function preview(visit: Visit, step: Step, read: Reader): Promise<string[]> {
  const text = (template: Parameters<typeof render>[0]): Promise<string> =>
    render(template, read, (name) => `{{ ${name} }}`);
  const lines: string[] = [];
  if (step.kind === 'script') {
    const words = [step.command, ...(await Promise.all(step.args.map(text)))];
    lines.push(`Run: ${words.map(quoted).join(' ')}`);
    for (const [name, template] of step.env) lines.push(`  ${name}=${quoted(await text(template))}`);
    if (step.stdin) lines.push(`  stdin: ${quoted(await text(step.stdin))}`);
  } else if (step.kind === 'agent') {
    lines.push(`Start the agent ${step.role}${step.prompt ? `: ${await text(step.prompt)}` : ''}`);
  } else if (step.kind === 'call') {
    const { target } = step;
    lines.push(
      `Call ${'workflow' in target ? visit.frame.program.workflows[target.workflow]?.name : target.generated}`,
    );
  } else if (step.kind === 'for_each') {
    lines.push(`For each ${step.as} of ${asText((await read(step.items)) ?? null)}:`);
    return [...lines, ...(await preview(visit, step.body, read))];
  } else if (step.kind === 'parallel') {
    for (const branch of step.branches) lines.push(...(await preview(visit, branch, read)));
  } else lines.push(step.kind === 'tool' ? `Call the tool ${step.tool}` : `Go on with ${step.name}`);
  for (const { name, source } of step.inputs) {
    const value = await valueOf(visit, source, read).catch((error: Unavailable) => `{{ ${error.detail} }}`);
    lines.push(`  ${name}${source.kind === 'exec' ? ', from the command' : ''}: ${asText(value)}`);
  }
  return lines;
}

async function decide(
  visit: Visit,
  key: string,
  gate: Gate,
  read: Reader,
  shown: () => Promise<Shown>,
): Promise<Decision> {
  const show = async (): Promise<Shown> => {
    const usual = await shown();
    const message = gate.message ? await render(gate.message, read, unavailable) : usual.message;
    return { ...usual, message, diff: await changes(visit) };
  };
  return hold(visit, { key, kind: 'human_gate', approvers: gate.approvers, show });
}

/** Shows what is about to run. Nothing runs for the showing, not even an `exec` input. */
export function gateBefore(visit: Visit, gate: Gate): Promise<Decision> {
  const { step, run } = visit;
  const read: Reader = async (reference) => {
    const binding = step.inputs.find(({ name, source }) => name === reference.join('.') && source.kind !== 'exec');
    const value = lookUp(visit, reference);
    if (value !== undefined || !binding) return value;
    return valueOf(visit, binding.source, (inner) => lookUp(visit, inner)).catch((error: unknown) => {
      if (error instanceof Unavailable) return undefined;
      throw error;
    });
  };
  return decide(visit, BEFORE_GATE, gate, read, async () => ({
    message: `${step.name} waits for approval before it runs.`,
    report: clip(run.host.workspace.mask((await preview(visit, step, read)).join('\n')), SHOWN_CHARACTERS),
  }));
}

export function gateAfter(visit: Visit, gate: Gate, outcome: StepOutcome): Promise<Decision> {
  const { name } = visit.step;
  const { value = null, fields, report, result } = outcome;
  const seen = { ...visit, locals: { ...visit.locals, [name]: value } };
  const read: Reader = (reference) =>
    reference[0] === name && fields && reference.length > 1
      ? lookUp({ ...seen, locals: { [name]: fields } }, reference)
      : lookUp(seen, reference);
  const typed = visit.step.returns && visit.step.kind === 'agent' ? `\n\nValue: ${asText(value)}` : '';
  return decide(visit, 'gate', gate, read, async () => ({
    message: `${name} ended with the result "${result}", and waits for approval.`,
    report: clip(`${report ?? asText(value)}${typed}`, SHOWN_CHARACTERS),
  }));
}
