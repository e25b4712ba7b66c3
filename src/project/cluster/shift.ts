import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { onAbort } from '../../engine/abort.ts';
import type { Letter } from '../../journal/records.ts';
import { isFinished, type RunState } from '../../journal/state.ts';
import { HeddleError, messageOf } from '../../program/errors.ts';
import { refuse, standingOf } from '../../store/postgres/agenda.ts';
import type { TimedLease } from '../../store/postgres/leases.ts';
import { clearSeats } from '../../store/postgres/seats.ts';
import { inRun } from '../../workspace/site.ts';
import { removeFolder } from '../../workspace/writers/checkouts.ts';
import { driveRun } from '../runs/driving.ts';
import { requireReady } from '../runs/readiness.ts';
import { loadState } from '../runs/stored.ts';
import { carrying } from './carrying.ts';
import { unpack } from './luggage.ts';
import { seatsFor } from './seats.ts';
import type { Station } from './station.ts';
import { watchWrites } from './writes.ts';

/** A longer wait is left to a timer of Temporal's. */
const LONGEST_WAIT_MS = 5000;
const CLAIM_MS = 200;

/** Those that came too late to mean anything. */
function stale({ status }: RunState, letters: Letter[]): Letter[] {
  const isOver =
    isFinished(status) && !(status === 'failed' && letters.some(({ request }) => request.type === 'resume'));
  const isAtRest = status === 'held' && letters.every(({ request }) => ['pause', 'steer'].includes(request.type));
  const lastResume = letters.findLastIndex(({ request }) => request.type === 'resume');
  return letters.filter(({ request }, at) => isOver || (request.type === 'pause' && (isAtRest || at < lastResume)));
}

async function driveOn(station: Station, lease: TimedLease, state: RunState, letters: Letter[]): Promise<void> {
  const { cluster, drain, halt } = station;
  const { start } = state;
  const { run } = start;
  const { home, env } = station.context;
  const { query } = cluster.postgres;
  const [program, summary] = await Promise.all([cluster.store.program(run), cluster.store.summary(run)]);
  // A snapshot has the paths of the worker that took it.
  const { workspace } = summary ?? start;
  const first = ['cancel', 'resume'].flatMap((type) => letters.filter(({ request }) => request.type === type))[0];
  const request = first?.request;
  const budget = { ...state.budget, ...(request?.type === 'resume' && request.budget) };
  const notices = request?.type === 'cancel' ? [] : await requireReady(station.context, program, { ...start, budget });
  const [luggage] = await Promise.all([unpack(query, { home, env, run }, start), clearSeats(query, run)]);
  const { root } = luggage.site;
  Object.assign(start, { project: root, workspace: root });
  const writes = watchWrites({
    program,
    functions: station.context.tools,
    hasBranch: start.branch !== undefined,
    patches: inRun(luggage.site, 'patches'),
  });
  const seats = seatsFor(station, lease, luggage);
  const context = { ...station.context, root, cwd: root, tools: writes.tools, seat: seats.seat };
  const stop = new AbortController();
  const links = [halt, lease.lapsed].map((signal) => onAbort(signal, () => stop.abort()));
  links.push(onAbort(lease.lapsed, () => station.log(`${run} ${start.workflow}: its lease has lapsed`)));
  const options = {
    signal: stop.signal,
    fresh: !luggage.isPrepared && program.settings.setup.length > 0,
    parking: { waitMs: LONGEST_WAIT_MS, isDue: () => drain.aborted },
  };
  // A cancel stays in the inbox until its stop is recorded.
  const obeyed = request?.type === 'resume' ? first : undefined;
  const taken = { lease: carrying(lease, { luggage, writes, workspace, obeyed }), program, state, notices };
  station.log(`${run} ${start.workflow}: taken up`);
  try {
    await driveRun(context, taken, options, request);
  } finally {
    for (const unlink of links) unlink();
    seats.close();
  }
  station.log(`${run} ${start.workflow}: ${state.status === 'interrupted' ? 'handed back' : state.status}`);
  if (state.status === 'succeeded' || state.status === 'cancelled') await removeFolder(inRun(luggage.site));
  else luggage.leave();
}

async function work(station: Station, run: string, lease: TimedLease): Promise<void> {
  const { store, postgres } = station.cluster;
  const [state, letters] = await Promise.all([loadState(store, run), lease.inbox()]);
  const late = stale(state, letters);
  if (late.length > 0) return lease.append({ entries: [], handled: late.map(({ id }) => id) });
  try {
    await driveOn(station, lease, state, letters);
  } catch (error) {
    // Temporal tries again after a fault of the store. Anything else would only happen again.
    if (error instanceof HeddleError && error.code === 'STORE-001') throw error;
    const code = error instanceof HeddleError ? error.code : 'RUN-011';
    const message = `On the worker ${hostname()}: ${messageOf(error)}`;
    station.log(`${run} ${state.start.workflow}: refused, ${code}: ${messageOf(error)}`);
    const asked = letters.filter(({ request }) => request.type !== 'steer').map(({ id }) => id);
    await refuse(postgres.query, { run, lease: lease.id }, { code, message }, asked);
  }
}

/**
 * Drives a run to its next stop, if it is due, and gives the time at which it next needs a worker. It is safe to
 * repeat: while an earlier try still has the lease, this one waits, unless it is `unwanted`.
 */
export async function takeShift(station: Station, run: string, unwanted: AbortSignal): Promise<number | null> {
  const { cluster, drain, driving } = station;
  const wakeOf = async (): Promise<number | null> => (await standingOf(cluster.postgres.query, run)).wake;
  for (; !drain.aborted && !unwanted.aborted; await sleep(CLAIM_MS)) {
    // A try whose lease has lapsed may still be leaving the run's folder.
    if (driving.has(run)) continue;
    driving.add(run);
    let lease: TimedLease | undefined;
    try {
      lease = await cluster.store.claim(run);
      const wake = await wakeOf();
      if (wake === null || wake > Date.now()) return wake;
      if (!lease) continue;
      await work(station, run, lease);
      return await wakeOf();
    } finally {
      await lease?.release();
      driving.delete(run);
    }
  }
  return 0;
}
