import type { HoldView, RunSummary } from '../../journal/views.ts';
import { parseBudget } from '../../program/budget-text.ts';
import { asText } from '../../program/template.ts';
import { typedValue } from '../../program/typed-text.ts';
import type { Project } from '../../project/api.ts';
import type { Json, Schema } from '../../schema/json.ts';
import { describeFaults, validate } from '../../schema/validate.ts';
import type { Leg } from '../drive.ts';
import { tell } from '../output.ts';
import { count } from '../text.ts';
import { holdLines } from '../views/holds.ts';
import { DIFF_LINES } from '../views/report.ts';
import { type Choice, choose, enter, Interruption } from './prompts.ts';

type Action = () => Promise<Leg | undefined>;

const LATER: Choice<Action> = { label: 'Decide later', hint: 'the run stays held', value: async () => undefined };

function gateChoices(project: Project, run: string, hold: HoldView): Choice<Action>[] {
  const decide =
    (kind: 'approve' | 'reject', question?: string): Action =>
    async () => {
      const feedback = question && (await enter(question, String));
      return (watching) => project[kind](run, { at: hold.address, feedback, ...watching });
    };
  const showAll: Action = () => askAt(project, run, hold, Infinity);
  return [
    { label: 'Approve', value: decide('approve') },
    { label: 'Approve with a note', hint: 'for the next agent', value: decide('approve', 'Your note') },
    { label: 'Reject with feedback', value: decide('reject', 'What should change?') },
    { label: 'Reject', value: decide('reject') },
    ...((hold.diff ?? '').split('\n').length > DIFF_LINES ? [{ label: 'Show the whole diff', value: showAll }] : []),
  ];
}

function typedAnswer(schema: Schema): Promise<Json> {
  return enter('Your answer', (typed) => {
    const value = typedValue(schema, typed);
    const faults = validate(schema, value);
    if (faults.length > 0) throw new Error(describeFaults(faults));
    return value;
  });
}

async function askQuestion(project: Project, run: string, hold: HoldView): Promise<Leg | undefined> {
  const { address: at, schema = { type: 'string' } } = hold;
  const give =
    (value: Json): Leg =>
    (watching) =>
      project.answer(run, value, { at, ...watching });
  const offered = schema.type === 'boolean' ? [true, false] : schema.enum;
  if (!Array.isArray(offered)) return give(await typedAnswer(schema));
  const choices = offered.map((value): Choice<Action> => ({ label: asText(value), value: async () => give(value) }));
  return (await choose('Your answer', [...choices, LATER]))();
}

function resumeChoice(project: Project, run: string, { kind }: HoldView): Choice<Action> {
  const label = kind === 'budget' ? 'Raise the budget' : kind === 'needs_input' ? 'Reply' : 'Resume';
  const value: Action = async () => {
    const budget =
      kind === 'budget'
        ? await enter('The new total, such as 5 or tokens=2000000', (typed) => parseBudget([typed]))
        : undefined;
    const feedback = kind === 'needs_input' ? await enter('Your reply', String) : undefined;
    return (watching) => project.resume(run, { budget, feedback, ...watching });
  };
  return { label, value };
}

async function askAt(project: Project, run: string, hold: HoldView, diffLimit?: number): Promise<Leg | undefined> {
  tell(['', ...holdLines(hold, diffLimit)]);
  if (hold.kind === 'ask') return askQuestion(project, run, hold);
  const isGate = hold.kind === 'human_gate' || hold.kind === 'merge';
  const choices = isGate ? gateChoices(project, run, hold) : [resumeChoice(project, run, hold)];
  return (await choose(isGate ? `Approve ${hold.address}?` : 'What now?', [...choices, LATER]))();
}

/** Asks at each hold in turn, until one is released. */
export async function ask(project: Project, { run, holds }: RunSummary): Promise<Leg | 'interrupted' | undefined> {
  if (holds.length > 1) tell(['', `The run waits at ${count(holds.length, 'hold')}.`]);
  try {
    for (const hold of holds) {
      const leg = await askAt(project, run, hold);
      if (!leg) continue;
      tell(['']);
      return leg;
    }
    return undefined;
  } catch (error) {
    if (error instanceof Interruption) return 'interrupted';
    throw error;
  }
}
