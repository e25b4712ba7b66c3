import type { RunEvent } from '../../journal/events.ts';
import type { RunDetail, StepSummary, UsageView } from '../../journal/views.ts';
import type { Usage } from '../../program/budget.ts';
import { headline } from '../text.ts';
import { inTreeOrder, lineage, type Row } from '../views/tree.ts';

interface LiveRow extends Row {
  /** When its clock last started, while it runs. */
  since?: number;
  /** How it finished, which a gate after it hides for a while. */
  ending?: Row['status'];
  /** The end of what its model has written in this reply. */
  written: string;
}

/** The steps that are still on screen, as the events so far leave them. */
export interface Board {
  rows: Map<string, LiveRow>;
  /** What earlier processes did of the steps that are not finished. */
  earlier: Map<string, StepSummary>;
  usage: Pick<UsageView, 'usd' | 'input_tokens' | 'output_tokens'>;
}

export function openBoard(past?: RunDetail): Board {
  return {
    rows: new Map(),
    earlier: new Map(past?.steps.map((step) => [step.address, step])),
    usage: { usd: 0, input_tokens: 0, output_tokens: 0, ...past?.usage },
  };
}

/** The rows from the outermost step down to this one, made where they are missing. */
function rowsDownTo({ rows, earlier }: Board, target: string, since: number): LiveRow[] {
  return lineage(target).map((address) => {
    const { kind = '', phase, duration_ms = 0, usage } = earlier.get(address) ?? {};
    const fresh = { address, kind, phase, duration_ms, since, usage: { usd: 0, ...usage }, written: '' };
    const row = rows.get(address) ?? { ...fresh, status: 'running', result: null, reused: false, warnings: [] };
    rows.set(address, row);
    return row;
  });
}

function charge(payer: Pick<UsageView, 'usd'>, { usd = 0, unpriced_tokens }: Partial<Usage>): void {
  payer.usd = payer.usd === null || unpriced_tokens ? null : payer.usd + usd;
}

export function elapsed(row: LiveRow, now: number): number {
  return row.duration_ms + Math.max(0, now - (row.since ?? now));
}

function settle(row: LiveRow, status: Row['status'], at: number): void {
  Object.assign(row, { status, duration_ms: elapsed(row, at), since: undefined });
}

function gist(row: LiveRow, { report = '', error }: (RunEvent & { type: 'step.finished' })['outcome']): string {
  if (row.kind !== 'agent') return error?.message ?? '';
  return error?.message ?? headline(report, 200).replace(/^#+ /, '');
}

export function record(board: Board, event: RunEvent): void {
  if (event.type === 'run.stopped') {
    const status = event.status === 'held' || event.status === 'interrupted' ? event.status : 'cancelled';
    for (const row of board.rows.values()) if (row.status === 'running') settle(row, status, event.at);
    return;
  }
  const address = event.type === 'hold.opened' ? event.hold.address : 'address' in event ? event.address : '';
  if (event.type === 'hold.released') {
    const released = board.rows.get(address);
    if (released)
      Object.assign(released, { status: released.ending ?? 'running' }, !released.ending && { since: event.at });
  }
  if (!/^(step\.(started|finished|retried|warned|logged)|effect\.|hold\.opened)/.test(event.type)) return;
  const line = rowsDownTo(board, address, event.at);
  const row = line.at(-1);
  if (!row) return;
  if (event.type === 'step.started') Object.assign(row, { kind: event.kind, phase: event.phase });
  else if (event.type === 'step.logged') row.note = event.text;
  else if (event.type === 'step.warned') row.warnings.push(event.message);
  else if (event.type === 'step.retried') row.warnings.push(`Tried again after: ${headline(event.error.message, 200)}`);
  else if (event.type === 'hold.opened') settle(row, 'held', event.at);
  else if (event.type === 'effect.started' && event.kind === 'tool')
    Object.assign(row, { note: event.label, written: '' });
  else if (event.type === 'effect.finished' && event.usage) {
    for (const payer of [board, ...line]) charge(payer.usage, event.usage);
    board.usage.input_tokens += event.usage.input_tokens ?? 0;
    board.usage.output_tokens += event.usage.output_tokens ?? 0;
  } else if (event.type === 'step.finished') {
    const { status, result, reused = false } = event.outcome;
    settle(row, status, event.at);
    Object.assign(row, { result, reused, ending: status, note: gist(row, event.outcome) });
  }
}

export function hear({ rows }: Board, text: string, address: string): void {
  const row = rows.get(address);
  if (row?.status !== 'running') return;
  row.written = (row.written + text).slice(-400);
  row.note = row.written.trimEnd().split('\n').at(-1);
}

/** Takes every row off the board, for good. */
export function clear({ rows }: Board): Row[] {
  const taken = inTreeOrder([...rows.values()]);
  rows.clear();
  return taken;
}
