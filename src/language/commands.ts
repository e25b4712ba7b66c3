import { posix } from 'node:path';
import type { Hook } from '../program/program.ts';
import { DEFAULT_COMMAND_MINUTES } from '../program/settings.ts';
import type { Template } from '../program/template.ts';
import { listOf, oneOrMany, pairsOf, someOf } from './collections.ts';
import { compact } from './objects.ts';
import { either, mismatch, type Read, refine, refuse, shaped } from './reader.ts';
import { record } from './record.ts';
import { flag, innerPath, matching, numberThat, variableName, word } from './scalars.ts';
import { fixed, programName, template } from './templates.ts';
import { childOf, quote } from './tree.ts';

export const commandMinutes = numberThat('a number above 0, and 60 at most', (value) => value > 0 && value <= 60);

const ARGV_HINT = 'There is no shell. Write the program and then each argument, as in [npm, test].';

export const program = matching(/\S/, "a program's name or path", 'Name the program alone, and list its arguments.');

export const envName = matching(/^(?!__proto__$)[^=\s]+$/, "a variable's name", 'Leave out "=" and spaces.');

const argument = template('text', word);

/** A command as one list, of which the first entry is its program. */
export function commandLine<T>(first: Read<T>, rest: Read<T>): Read<T[]> {
  return shaped(someOf(rest).shape, (node, label, reading) => {
    if (node.kind !== 'list') return mismatch(reading, node, label, 'a list of words', ARGV_HINT);
    const each: Read<T> = (item, itemLabel) => (item === node.items[0] ? first : rest)(item, itemLabel, reading);
    return someOf(each)(node, label, reading);
  });
}

export const argv: Read<Template[]> = commandLine(template('command', program), template('binding', word));

const scriptFields = record(
  {
    command: programName(program),
    args: listOf(argument),
    working_dir: fixed(innerPath),
    env: pairsOf(argument, envName),
    stdin: argument,
    secrets: listOf(variableName),
    timeout_minutes: commandMinutes,
    once: flag,
    trusted: flag,
  },
  {
    needs: ['command'],
    mistaken: {
      path: { means: 'command', hint: 'A script names its program with "command".' },
      run: { means: 'command', hint: 'Write command: PROGRAM, and args: [ARGUMENT, …].' },
      cwd: { hint: 'Write "working_dir".' },
      shell: { hint: 'For a shell, write command: sh, and args: [-c, TEXT].' },
    },
  },
);

function leadsOut(folder: string, command: string): boolean {
  return command.includes('..') && !posix.isAbsolute(command) && posix.join(folder, command).startsWith('../');
}

export const script: typeof scriptFields = (node, label, reading) => {
  if (node.kind !== 'mapping') {
    return mismatch(reading, node, label, 'a mapping', 'There is no shell. Write {command: npm, args: [test]}.');
  }
  const fields = scriptFields(node, label, reading);
  const command = fields?.command;
  if (command === undefined || !leadsOut(fields?.working_dir ?? '.', command)) return fields;
  const message = `The command ${quote(command)} leads out of the workspace.`;
  const hint = 'Name a file in the workspace, or a program on the PATH.';
  return refuse(reading, childOf(node, 'command')?.at ?? node.at, message, hint);
};
script.shape = scriptFields.shape;

const hookPath = programName(innerPath);

const hookFields = record(
  { path: hookPath, args: listOf(argument), timeout_minutes: commandMinutes, trusted: flag },
  {
    needs: ['path'],
    mistaken: { command: { means: 'path', hint: 'A hook names a file of the workspace with "path".' } },
  },
);

const pathAlone: typeof hookFields = refine(hookPath, (path) => ({ path }));

const hook: Read<Hook> = (node, label, reading) => {
  const fields = (node.kind === 'mapping' ? hookFields : pathAlone)(node, label, reading);
  const { path, args = [], timeout_minutes: timeoutMinutes = DEFAULT_COMMAND_MINUTES, trusted } = fields ?? {};
  return path === undefined ? undefined : compact({ path, args, timeoutMinutes, trusted });
};
hook.shape = either(pathAlone, hookFields);

export const hooks = oneOrMany(hook);
