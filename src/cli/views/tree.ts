import type { StepSummary, UsageView } from '../../journal/views.ts';
import { bold, dim, printable } from '../style.ts';
import { cost, duration, headline, pad } from '../text.ts';
import { mark, tinted, warning } from './status.ts';

export interface Row
  extends Pick<StepSummary, 'address' | 'status' | 'result' | 'reused' | 'duration_ms' | 'warnings' | 'phase'> {
  kind: string;
  usage: Pick<UsageView, 'usd'>;
  /** What it is doing, or what came of it. */
  note?: string;
}

export interface Layout {
  nameWidth: number;
  width: number;
  /** Stands in for the mark of a running step. */
  spinner?: string;
}

/** The step that an address lies directly inside: its fan-out, or its call. */
function parentOf(address: string): string | undefined {
  const end = address.lastIndexOf(address.endsWith(']') ? '[' : '/');
  return end > 0 ? address.slice(0, end) : undefined;
}

export function lineage(address: string | undefined): string[] {
  return address ? [...lineage(parentOf(address)), address] : [];
}

function byPhase<T extends { phase?: string }>(siblings: T[]): T[] {
  const phases = new Map<string | undefined, T[]>(siblings.map(({ phase }) => [phase, []]));
  for (const row of siblings) phases.get(row.phase)?.push(row);
  return [...phases.values()].flat();
}

/** Each row after the one that it lies inside, and siblings in the order given, with those of one phase together. */
export function inTreeOrder<T extends { address: string; phase?: string }>(rows: T[]): T[] {
  const inside = new Map<string | undefined, T[]>(rows.map(({ address }) => [address, []]));
  const tops: T[] = [];
  for (const row of rows) (inside.get(parentOf(row.address)) ?? tops).push(row);
  const walk = (row: T): T[] => [row, ...byPhase(inside.get(row.address) ?? []).flatMap(walk)];
  return tops.flatMap(walk);
}

export function indented(address: string): string {
  return '  '.repeat(lineage(address).length - 1) + address.slice(address.lastIndexOf('/') + 1);
}

function rowLines(row: Row, { nameWidth, width, spinner }: Layout): string[] {
  const { address, kind, status, result, reused, note } = row;
  const name = indented(address);
  const sign = status === 'running' && spinner ? tinted(status, spinner) : mark(status);
  const waits = status === 'held' || status === 'interrupted' || status === 'cancelled';
  const verdict = waits || status === 'failed' ? tinted(status) : headline(result ?? '', 11);
  const spent = cost(row.usage);
  const cells = [
    pad(
      name.replace(/^ */, (indent) => `${indent}${sign} `),
      nameWidth + 2,
    ),
    pad(dim(kind === 'javascript' ? 'js' : kind), 8),
    pad(verdict, 11),
    dim((reused ? 'reused' : duration(row.duration_ms)).padStart(6)),
    ...(spent ? [spent] : []),
  ];
  const line = `  ${cells.join(' ')}`;
  const room = Math.min(width - printable(line).length - 3, 120);
  const brief = note && room >= 12 ? headline(note, room) : '';
  return [brief ? `${line}  ${dim(brief)}` : line, ...row.warnings.map((text) => `    ${warning(text)}`)];
}

/** Rows in tree order, under the titles of their scripts' phases. */
export function phasedLines(rows: Row[], layout: Layout): string[] {
  const phases = new Map<string | undefined, string | undefined>();
  return rows.flatMap((row) => {
    const { address, phase } = row;
    const opens = phase !== undefined && phases.get(parentOf(address)) !== phase;
    phases.set(parentOf(address), phase);
    const title = opens ? [`${'  '.repeat(lineage(address).length)}${bold(headline(phase, 60))}`] : [];
    return [...title, ...rowLines(row, layout)];
  });
}
