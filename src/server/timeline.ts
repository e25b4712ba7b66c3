import type { Visit } from './outline.ts';
import type { Reading } from './reading.ts';
import type { TimelineView } from './views.ts';

const PAGE_ROWS = 50;

function flatten(visit: Visit, rows: Visit[]): Visit[] {
  for (const inner of visit.inside) {
    rows.push(inner);
    flatten(inner, rows);
  }
  return rows;
}

function depthOf({ above }: Visit): number {
  return above ? depthOf(above) + 1 : -1;
}

/** One page of the steps, each before those inside it. Unless `from` says which, it is the page that has `step`. */
export function timelineOf(reading: Reading, { from, step }: { from?: number; step?: string }): TimelineView {
  const all = flatten(reading.root, []);
  const wanted = from ?? all.findIndex(({ address }) => address === step);
  const first = Math.floor(Math.max(0, Math.min(wanted, all.length - 1)) / PAGE_ROWS) * PAGE_ROWS;
  const rows = all.slice(first, first + PAGE_ROWS).map((visit) => ({ ...reading.rowOf(visit), depth: depthOf(visit) }));
  return { rows, from: first, total: all.length, pageSize: PAGE_ROWS, duration_ms: reading.state.drivenMs };
}
