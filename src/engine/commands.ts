import { clip } from '../program/template.ts';
import { effect, idempotencyKey } from './effects.ts';
import type { Command, CommandResult } from './ports.ts';
import type { Visit } from './run.ts';
import { seated } from './seat.ts';

interface Options {
  key: string;
  label: string;
  once?: boolean;
  separate?: boolean;
}

export function runCommand(visit: Visit, command: Omit<Command, 'key'>, options: Options): Promise<CommandResult> {
  const { key, label, once, separate } = options;
  const workspace = seated(visit);
  const { standIns } = visit.run.host;
  const keyed = { ...command, key: idempotencyKey(visit, key) };
  const prepare = (): void => workspace.expect?.(keyed, { separate });
  return effect(
    visit,
    { key, kind: 'command', label, once, input: command.argv, prepare },
    async () => standIns?.command(visit.node.address, key) ?? workspace.run(keyed, { signal: visit.signal, separate }),
  );
}

export function hasFailed(result: CommandResult): boolean {
  return result.exit !== 0 || result.timedOut || result.violation !== undefined;
}

export function ending(result: CommandResult): string {
  return result.timedOut ? 'timed out' : `exited with ${result.exit}`;
}

/** How a command failed, what it said, and what might help. It never shows the command line. */
export function complaint(subject: string, result: CommandResult): string {
  const how = result.violation?.message ?? `${subject} ${ending(result)}.`;
  return [how, clip(result.output.trim(), 2000), ...result.hints].filter(Boolean).join('\n');
}

export function lessTrailingNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n') end -= text[end - 2] === '\r' ? 2 : 1;
  return text.slice(0, end);
}
