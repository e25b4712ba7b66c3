import { runWorker } from '../../cluster/worker.ts';
import { interruptible } from '../interrupt.ts';
import { flag, type Invocation, misuse, word } from '../invocation.ts';
import { present, tell } from '../output.ts';

function wholeNumber(invocation: Invocation, name: string, least: number): number | undefined {
  const given = flag(invocation, name);
  if (given === undefined) return undefined;
  if (/^\d{1,6}$/.test(given) && Number(given) >= least) return Number(given);
  throw misuse(`--${name} takes a whole number, ${least} or more, and "${given}" is none.`);
}

export async function worker(invocation: Invocation): Promise<void> {
  const [slots, runs] = ['slots', 'runs'].map((name) => wholeNumber(invocation, name, 1));
  const drainSeconds = wholeNumber(invocation, 'drain', 0);
  const { signal, release } = interruptible();
  const log = (line: string): void => tell([`${new Date().toISOString()} ${line}`]);
  await runWorker({ slots, runs, drainSeconds, signal, log }).finally(release);
  present(invocation, { drained: true }, () => ['Drained.']);
}

export async function pull(invocation: Invocation): Promise<void> {
  const pulled = await (await invocation.project()).pull(word(invocation, 0));
  const { run, branch, run_dir, patches } = pulled;
  present(invocation, pulled, () => [
    `The changes of ${run} are ${branch ? `on the branch ${branch}` : 'in this workspace'}.`,
    ...(run_dir ? [`Its run.dir is in ${run_dir}`] : []),
    ...(patches ? [`The patches that it kept are in ${patches}`] : []),
  ]);
}
