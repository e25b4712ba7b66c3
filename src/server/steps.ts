import type { StepDetail } from '../journal/views.ts';
import { HeddleError } from '../program/errors.ts';
import type { Project } from '../project/api.ts';
import type { Visit } from './outline.ts';
import type { Reading } from './reading.ts';
import type { StepView, TimelineView } from './views.ts';
import type { Writing } from './writing.ts';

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

async function diffAt(project: Project, run: string, seq: number | undefined): Promise<string | undefined> {
  if (seq === undefined) return undefined;
  for await (const event of project.events(run, { after: seq - 1 })) {
    return event.type === 'hold.opened' ? event.hold.shown.diff : undefined;
  }
  return undefined;
}

/** A step's story takes a reading of the whole journal, so the last one is kept until its step changes. */
export function stepViewer(
  project: Project,
  writing: Writing,
): (reading: Reading, address: string) => Promise<StepView> {
  let last: { key: string; story: StepDetail & { diff?: string } } | undefined;
  return async ({ visits, state, rowOf }, address) => {
    const { run } = state.start;
    const visit = visits.get(address);
    if (!visit?.above) throw new HeddleError('RUN-011', `The run ${run} has no step at "${address}".`);
    const row = rowOf(visit);
    const all = visit.above.byName?.get(visit.name) ?? [];
    const at = all.indexOf(visit);
    const siblings = { at, count: all.length, previous: all[at - 1]?.address, next: all[at + 1]?.address };
    const written = row.status === 'running' ? (visit.written ?? '') + writing.at(run, address) : undefined;
    const key = `${run} ${address} ${visit.changed}`;
    if (last?.key !== key) {
      last = { key, story: { ...(await project.step(run, address)), diff: await diffAt(project, run, visit.diffAt) } };
    }
    return { ...last.story, ...row, siblings, written };
  };
}
