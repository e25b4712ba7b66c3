import { flagsOf, GROUPS } from './commands.ts';
import type { Command, Flag, Flags } from './invocation.ts';
import { bold, cyan, dim } from './style.ts';
import { pad, table } from './text.ts';

export function flagLabel(name: string, { value, short }: Flag): string {
  return `${cyan(`${short ? `-${short}, ` : ''}--${name}`)}${value ? ` ${value}` : ''}`;
}

export function flagLines(flags: Flags): string[] {
  return table(Object.entries(flags).map(([name, flag]) => [flagLabel(name, flag), flag.help]));
}

export function commandHelp(name: string, command: Command): string[] {
  const usage = [name, command.usage, '[FLAGS]'].filter(Boolean).join(' ');
  return [`${command.help}.`, '', `${bold('Usage:')} ${usage}`, '', bold('Flags'), ...flagLines(flagsOf(command))];
}

export function overview(): string[] {
  const groups = Object.entries(GROUPS).flatMap(([title, commands]) => [
    '',
    bold(title),
    ...table(Object.entries(commands).map(([name, { usage, help }]) => [pad(`${cyan(name)} ${usage}`, 20), help])),
  ]);
  return [
    `${bold('Heddle')} runs typed, durable, bounded workflows of AI agents on a repository.`,
    '',
    `${bold('Usage:')} heddle COMMAND [FLAGS]`,
    ...groups,
    '',
    dim('Each command takes --help and --json. wf NAME is short for heddle run NAME.'),
  ];
}
