import { parseBudget } from '../../program/budget-text.ts';
import { typedValue } from '../../program/typed-text.ts';
import { drive } from '../drive.ts';
import { flag, type Invocation, word } from '../invocation.ts';
import { present } from '../output.ts';

async function decide(invocation: Invocation, kind: 'approve' | 'reject'): Promise<number> {
  const project = await invocation.project();
  const run = word(invocation, 0);
  const decision = { at: flag(invocation, 'at'), feedback: flag(invocation, 'feedback') };
  return drive(invocation, (watching) => project[kind](run, { ...decision, ...watching }), run);
}

export function approve(invocation: Invocation): Promise<number> {
  return decide(invocation, 'approve');
}

export function reject(invocation: Invocation): Promise<number> {
  return decide(invocation, 'reject');
}

export async function answer(invocation: Invocation): Promise<number> {
  const project = await invocation.project();
  const run = word(invocation, 0);
  const at = flag(invocation, 'at');
  const { holds } = await project.summary(run);
  const question = holds.find(({ kind, address }) => kind === 'ask' && (at ?? address) === address);
  const text = word(invocation, 1);
  const value = typedValue(question?.schema ?? { type: 'string' }, text);
  return drive(invocation, (watching) => project.answer(run, value, { at, ...watching }), run);
}

export async function resume(invocation: Invocation): Promise<number> {
  const project = await invocation.project();
  const run = word(invocation, 0);
  const grant = { feedback: flag(invocation, 'feedback'), budget: parseBudget(invocation.flags.get('budget')) };
  return drive(invocation, (watching) => project.resume(run, { ...grant, ...watching }), run);
}

export async function fork(invocation: Invocation): Promise<number> {
  const project = await invocation.project();
  const from = flag(invocation, 'from');
  return drive(invocation, (watching) => project.fork(word(invocation, 0), { from, ...watching }));
}

export async function cancel(invocation: Invocation): Promise<number> {
  const project = await invocation.project();
  return drive(invocation, ({ signal }) => project.cancel(word(invocation, 0), { signal }));
}

export async function steer(invocation: Invocation): Promise<void> {
  const project = await invocation.project();
  const summary = await project.steer(word(invocation, 0), word(invocation, 1), { at: flag(invocation, 'at') });
  present(invocation, summary, () => [`Stored. The agent of ${summary.run} gets it before its next model call.`]);
}
