import type { Input } from '../../program/program.ts';
import type { Parameters } from '../../project/api.ts';
import { flagsOf, RUN } from '../commands.ts';
import { flagLabel, flagLines } from '../help.ts';
import { choicesOf, flagFor, hasFlag, typeName } from '../inputs.ts';
import { bold, cyan, dim } from '../style.ts';
import { section, table } from '../text.ts';

function inputRow(input: Input): string[] {
  const flag = flagFor(input);
  const choices = choicesOf(input);
  const notes = [
    !flag.value && 'boolean',
    input.required && 'required',
    choices.length > 0 && `one of: ${choices.join(', ')}`,
    flag.repeats && 'repeats',
    input.default !== undefined && `default: ${JSON.stringify(input.default)}`,
    !hasFlag(input) && 'through --args',
  ].filter(Boolean);
  const label = hasFlag(input) ? flagLabel(input.name, flag) : `${cyan(input.name)} <${typeName(input)}>`;
  return [label, [flag.help.trim(), notes.length > 0 && dim(`(${notes.join('; ')})`)].filter(Boolean).join(' ')];
}

export function inputLines(inputs: Input[]): string[] {
  return table(inputs.map(inputRow));
}

export function implementationLines({ name, implementations }: Parameters): string[] {
  const [contract] = name.split('@');
  return section(
    'Implementations',
    implementations.map((impl) => `  ${contract}@${impl}`),
  );
}

export function workflowHelp(command: string, workflow: Parameters): string[] {
  const { description, parameters } = workflow;
  const required = parameters.filter((input) => input.required && hasFlag(input));
  const usage = [command, '[TASK]', ...required.map((input) => `--${input.name} ${flagFor(input).value ?? ''}`.trim())];
  return [
    ...(description ? [description.trim(), ''] : []),
    `${bold('Usage:')} ${usage.join(' ')} [FLAGS]`,
    ...section('Inputs', inputLines(parameters)),
    ...implementationLines(workflow),
    ...section('Flags', flagLines(flagsOf(RUN))),
  ];
}
