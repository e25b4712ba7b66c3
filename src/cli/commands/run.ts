import { parseBudget } from '../../program/budget-text.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Input } from '../../program/program.ts';
import { shellWord } from '../../program/shell-word.ts';
import { insist, parse } from '../arguments.ts';
import { flagsOf, RUN } from '../commands.ts';
import { inputsFrom, runFlags } from '../inputs.ts';
import { flag, type Invocation, isOn, misuse, word } from '../invocation.ts';
import { present } from '../output.ts';
import { workflowHelp } from '../views/parameters.ts';

export async function run(invocation: Invocation): Promise<number | void> {
  const project = await invocation.project();
  const workflow = word(invocation, 0);
  const name = `${invocation.name} ${shellWord(workflow)}`;
  if (isOn(invocation, 'help')) {
    const parameters = await project.parameters(workflow);
    return present(invocation, parameters, () => workflowHelp(name, parameters));
  }
  // The file is read for its flags only if the line has some that are not Heddle's own.
  const { unknown, flags } = parse(invocation.argv, flagsOf(RUN));
  const before = invocation.argv[invocation.argv.indexOf(workflow) - 1] ?? '';
  if (unknown.includes(before)) {
    throw misuse(`${invocation.name} has no flag ${before}. A workflow's own flags go after its name.`);
  }
  const hasOwnInputs = unknown.length > 0 || flags.get('args')?.some((args) => !args.startsWith('{'));
  const inputs: Input[] = hasOwnInputs ? (await project.parameters(workflow)).parameters : [];
  const known = runFlags(inputs);
  const line = parse(invocation.argv, known);
  insist({ ...line, words: line.words.slice(1) }, known, name, '[TASK]');
  const options = {
    task: line.words[1],
    inputs: inputsFrom(line.flags, inputs),
    step: flag(line, 'step'),
    reuse: flag(line, 'reuse'),
    answers: flag(line, 'answers'),
    model: flag(line, 'model'),
    context: flag(line, 'context'),
    budget: parseBudget(line.flags.get('budget')),
    worktree: isOn(line, 'worktree'),
  };
  const { drive } = await import('../drive.ts');
  return drive(invocation, (watching) =>
    project.run(workflow, { ...options, ...watching }).catch((error: unknown) => {
      if (!(error instanceof HeddleError) || error.code !== 'RUN-002') throw error;
      throw HeddleError.from({ ...error.failure, message: `${error.message} See: ${name} --help` });
    }),
  );
}
