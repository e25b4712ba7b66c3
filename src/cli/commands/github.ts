import { resolve } from 'node:path';
import { interruptible } from '../interrupt.ts';
import { flag, type Invocation, misuse } from '../invocation.ts';
import { present, print } from '../output.ts';
import { dim, green } from '../style.ts';
import { section } from '../text.ts';

/** A hosted runner ends a job after six hours, and no job's token outlasts a day. */
const [USUAL_MINUTES, MOST_MINUTES] = [330, 1400];

export async function github(invocation: Invocation): Promise<number | void> {
  const minutes = Number(flag(invocation, 'minutes') ?? USUAL_MINUTES);
  if (!(minutes > 0 && minutes <= MOST_MINUTES))
    throw misuse(`--minutes takes a number above 0, up to ${MOST_MINUTES}.`);
  const { handleEvent } = await import('../../github/handle.ts');
  const { signal, exit } = interruptible();
  const answers = flag(invocation, 'answers');
  const done: string[] = [];
  const log = (text: string): void => {
    // The runner obeys a line that starts with `::`, or that has `##[` anywhere.
    const line = text.replace(/\s+/g, ' ').replaceAll('##[', '# #[');
    if (invocation.json) done.push(line);
    else print([line]);
  };
  await handleEvent({
    env: process.env,
    cwd: process.cwd(),
    minutes,
    answers: answers && resolve(answers),
    signal,
    log,
  });
  present(invocation, { log: done }, () => []);
  if (signal.aborted) return exit();
}

export async function initGithub(invocation: Invocation): Promise<void> {
  if (invocation.flags.has('model'))
    throw misuse('--github writes only the Actions file. Set the model with: heddle init --model MODEL');
  const { setUp } = await import('../../github/setup.ts');
  const { written, todo } = setUp((await invocation.project()).root, flag(invocation, 'from'));
  present(invocation, { written, todo }, () => [
    ...written.map((name) => `${green('wrote')} ${name}`),
    ...(written.length === 0 ? [dim('The Actions file is up to date.')] : []),
    ...section(
      'What only you can do',
      todo.map((line, at) => `  ${at + 1}. ${line}`),
    ),
  ]);
}
