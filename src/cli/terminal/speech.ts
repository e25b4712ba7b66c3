import type { RunEvent } from '../../journal/events.ts';
import { columns } from '../outlets.ts';
import { dim, printable } from '../style.ts';
import { headline, wrap } from '../text.ts';

/** The text of a top-level agent, in whole lines as they are written. */
export interface Speech {
  /** Gives the lines that are now complete, or nothing for another agent's text. */
  hear(text: string, address: string): string[] | undefined;
  /** Gives the lines that an event completes or adds. */
  record(event: RunEvent): string[];
  /** The line that is being written. */
  open(): string[];
}

export function openSpeech(): Speech {
  let pending = '';
  const wrapped = (text: string): string[] =>
    printable(text)
      .split('\n')
      .flatMap((line) => wrap(line, columns(2) - 3));
  const shown = (lines: string[]): string[] => lines.map((line) => `  ${line}`);
  const open = (): string[] => (pending ? shown(wrapped(pending)) : []);
  return {
    open,
    hear(text, address) {
      if (address.includes('/')) return undefined;
      const all = pending + text;
      const end = all.lastIndexOf('\n');
      pending = all.slice(end + 1);
      return end < 0 ? [] : shown(wrapped(all.slice(0, end)));
    },
    record(event) {
      const isOwn = 'address' in event && !event.address.includes('/');
      const calls = isOwn && event.type === 'effect.started' && event.kind === 'tool';
      const ends = event.type === 'run.stopped' || (isOwn && /^(effect|step)\.finished$/.test(event.type));
      if (!calls && !ends) return [];
      const lines = open();
      pending = '';
      if (calls) return [...lines, dim(`  · ${headline(event.label ?? '', columns(2) - 6)}`)];
      return event.type === 'step.finished' ? [...lines, ''] : lines;
    },
  };
}
