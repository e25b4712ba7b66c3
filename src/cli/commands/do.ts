import { parseBudget } from '../../program/budget-text.ts';
import type { RunOptions } from '../../project/api.ts';
import { type Attendant, attend, drive, person } from '../drive.ts';
import { EXIT, flag, type Invocation, isOn, misuse } from '../invocation.ts';
import { isTerminal } from '../outlets.ts';
import { isAttended, print, tell } from '../output.ts';
import { outcomeLines } from '../views/outcome.ts';

/** The answer on which the workflow `conversation` ends. */
const FAREWELL = '/exit';

async function listen(): Promise<string> {
  const { enter, Interruption } = await import('../terminal/prompts.ts');
  try {
    const said = await enter(`You (${FAREWELL} or Escape ends the conversation)`, (typed) => typed.trim());
    tell(['']);
    return said;
  } catch (error) {
    if (error instanceof Interruption) return FAREWELL;
    throw error;
  }
}

const partner: Attendant = async (project, held) => {
  const turn = held.holds.find(({ reason, address }) => reason === 'ask:you' && !address.includes('/'));
  if (!turn) return person(project, held);
  const said = await listen();
  return (watching) => project.answer(held.run, said, { at: turn.address, ...watching });
};

export async function doTask(invocation: Invocation): Promise<number> {
  const [given] = invocation.words;
  const attended = isAttended(invocation) && !isOn(invocation, 'detach');
  if (given === undefined ? !attended : !given.trim()) {
    throw misuse('Say what to do, as in: heddle do "Explain the build". A conversation needs a terminal.');
  }
  const project = await invocation.project();
  const options: RunOptions = {
    answers: flag(invocation, 'answers'),
    model: flag(invocation, 'model'),
    budget: parseBudget(invocation.flags.get('budget')),
    worktree: isOn(invocation, 'worktree'),
  };
  const task = given ?? (await listen());
  if (given === undefined && task === FAREWELL) return EXIT.ok;
  const workflow = given === undefined ? 'conversation' : 'assistant';
  const leg: Parameters<typeof drive>[1] = (watching) => project.run(workflow, { ...options, task, ...watching });
  if (!attended) return drive(invocation, leg);
  const stop = await attend(invocation, leg, { attendant: partner, speaks: true });
  if (!stop) return EXIT.failed;
  // The answer has been on the screen, but a pipe has yet to get it.
  const { answer: _, ...outputs } = stop.summary.outputs;
  print(outcomeLines({ ...stop.summary, outputs }, { ...stop, report: isTerminal(1) ? undefined : stop.report }));
  return stop.exit;
}
