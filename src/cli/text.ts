import type { UsageView } from '../journal/views.ts';
import { dollars } from '../program/dollars.ts';
import { headOf } from '../program/head.ts';
import { columns } from './outlets.ts';
import { bold, printable } from './style.ts';

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - printable(text).length));
}

/** The first line that has words, cut to fit. */
export function headline(text: string, width: number): string {
  const line = printable(/\S.{0,2000}/.exec(text)?.[0] ?? '').replaceAll('\t', ' ');
  if (line.length <= width) return line.trimEnd();
  return width < 2 ? '' : `${headOf(line, width - 1)}…`;
}

/** Breaks a line between words, and keeps its indentation and that of a list item. */
export function wrap(line: string, width: number): string[] {
  if (line.length <= width) return [line];
  const hanging = ' '.repeat(Math.min(/^ *(?:[-*] |\d+\. )?/.exec(line)?.[0].length ?? 0, width / 2));
  const lines: string[] = [];
  let current = '';
  for (const word of line.split(/(?<=\S)(?= )/)) {
    if (current && printable(current + word).length > width) {
      lines.push(current);
      current = hanging + word.trimStart();
    } else current += word;
  }
  return [...lines, current];
}

/** Aligned columns, of which the last wraps. */
export function table(rows: string[][], indent = '  '): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, at) => (widths[at] = Math.max(widths[at] ?? 0, printable(cell).length)));
  }
  return rows.flatMap((row) => {
    const start = indent + row.slice(0, -1).reduce((line, cell, at) => `${line}${pad(cell, widths[at] ?? 0)}  `, '');
    const margin = printable(start).length;
    const lines = (row.at(-1) ?? '').split('\n').flatMap((line) => wrap(line, Math.max(30, columns() - margin)));
    return lines.map((line, at) => ((at === 0 ? start : ' '.repeat(margin)) + line).trimEnd());
  });
}

export function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? ['', bold(title), ...lines] : [];
}

/** A whole number as `12,345`. `toLocaleString` takes longer to load its data than a short run takes. */
export function grouped(amount: number): string {
  return String(amount).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function count(amount: number, noun: string): string {
  return `${grouped(amount)} ${noun}${amount === 1 ? '' : 's'}`;
}

export function duration(ms: number): string {
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)}s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/** Empty where nothing was spent. */
export function cost({ usd }: Pick<UsageView, 'usd'>): string {
  return usd === null ? 'cost unknown' : usd > 0 ? dollars(usd) : '';
}

export function dotted(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}
