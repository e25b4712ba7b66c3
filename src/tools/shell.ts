import { existsSync } from 'node:fs';
import { ending, hasFailed } from '../engine/commands.ts';
import type { ToolContext } from '../engine/ports.ts';
import { type Authority, narrow } from '../program/authority.ts';
import { HeddleError } from '../program/errors.ts';
import { pageOfOutput } from './pages.ts';

interface Args {
  command: string;
  timeout_minutes?: number;
}

const DEFAULT_MINUTES = 10;

/** Spaces; text in single quotes; text in double quotes with nothing to expand; an escape; a plain character. */
const PIECE = /([ \t]+)|'([^']*)'|"((?:[^"\\$`]|\\[^\n])*)"|\\([^\n])|([^\s'"\\;&|<>()$`*?])/gy;

/** The arguments of a command line that asks nothing of a shell but its quoting. */
export function plainWords(line: string): string[] | undefined {
  const words: string[] = [];
  let word: string | undefined;
  let read = 0;
  for (const [piece, spaces, single, double, escaped, plain] of `${line} `.matchAll(PIECE)) {
    // There a shell would see a comment, or the home folder.
    if (word === undefined && (plain === '#' || plain === '~')) return undefined;
    read += piece.length;
    if (!spaces) word = (word ?? '') + (single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? plain);
    else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  return read > line.length && word === undefined && words.length > 0 ? words : undefined;
}

/** A shell could start any program, so under a list of programs there is none. */
function argvOf(command: string, { permits }: Authority): string[] {
  if (permits.every(({ exec }) => exec === true)) return [existsSync('/bin/bash') ? 'bash' : 'sh', '-c', command];
  const words = plainWords(command.trim());
  if (words) return words;
  throw new HeddleError(
    'SEC-004',
    '`permits.exec` lists the programs that this step may start, so shell takes one plain command: ' +
      'a program and its arguments, with no pipe, redirection, variable, wildcard, ~, comment or second command.',
  );
}

export const shell = {
  async run(
    { command, timeout_minutes: timeoutMinutes = DEFAULT_MINUTES }: Args,
    context: ToolContext,
  ): Promise<string> {
    const { workspace, readOnly, key, signal } = context;
    const authority = narrow(context.authority, { origin: 'model' });
    const argv = argvOf(command, authority);
    const result = await workspace.run({ argv, authority, readOnly, timeoutMinutes, key }, { signal });
    if (!hasFailed(result)) return [result.output, ...result.hints].join('\n');
    const limit = result.timedOut ? ` Its timeout_minutes was ${timeoutMinutes}.` : '';
    const how = result.violation?.message ?? `The command ${ending(result)}.${limit}`;
    const said = [how, pageOfOutput(result.output, workspace).trimEnd(), ...result.hints];
    throw new HeddleError(result.violation?.code ?? 'RUN-001', said.filter(Boolean).join('\n'));
  },
  present: (output: string, _args: Args, { workspace }: ToolContext): string =>
    pageOfOutput(output, workspace) || '[It exited with 0 and printed nothing.]',
};
