import { setTimeout as sleep } from 'node:timers/promises';
import type { Request } from '../../journal/records.ts';
import { isFinished, type RunState } from '../../journal/state.ts';
import { summarise } from '../../journal/summary.ts';
import type { RunSummary } from '../../journal/views.ts';
import { digest } from '../../program/digest.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Lease, Store } from '../../store/store.ts';
import type { DriveOptions } from '../api.ts';
import type { Context } from '../context.ts';
import { driveRun } from './driving.ts';
import { requireReady } from './readiness.ts';
import type { Wish } from './requests.ts';
import { loadState, summaryOf } from './stored.ts';

const POLL_MS = 20;

export interface Delivery {
  run: string;
  wish: Wish;
  options: DriveOptions;
}

/** `letter` is this same wish, left for an owner that went away before it read it. */
async function driveHere(context: Context, delivery: Delivery, lease: Lease, letter?: number): Promise<RunSummary> {
  const { run, wish, options } = delivery;
  try {
    const store = await context.store();
    if (letter !== undefined) await lease.append({ entries: [], handled: [letter] });
    const state = await loadState(store, run);
    const request = wish(state, false, options.by);
    const program = await store.program(run);
    if (request.type !== 'cancel') {
      const budget = { ...state.budget, ...(request.type === 'resume' && request.budget) };
      await requireReady(context, program, { ...state.start, budget });
    }
    await context.settle?.(state.start);
    return await driveRun(context, { lease, program, state }, options, request);
  } finally {
    await lease.release();
  }
}

/** Of two people who decide one hold at once, the one who came second has to be told. */
export async function requireHeeded(store: Store, { start, seq }: RunState, request: Request): Promise<void> {
  if (request.type !== 'decide') return;
  const { address, key, decision } = request;
  for await (const page of store.entries(start.run, seq)) {
    for (const { event } of page) {
      const isSameHold = event.type === 'hold.released' && event.address === address && event.key === key;
      if (isSameHold && digest(event.decision) === digest(decision)) return;
    }
  }
  throw new HeddleError(
    'RUN-011',
    `${address} was settled before this decision arrived. See "heddle show ${start.run}".`,
  );
}

async function afterHandover(store: Store, before: RunState, request: Request): Promise<RunSummary> {
  await requireHeeded(store, before, request);
  const summary = await summaryOf(store, before.start.run);
  // What the other process makes of it from here on is that process's to report.
  return request.type === 'cancel' || isFinished(summary.status) ? summary : { ...summary, status: 'running' };
}

/** Drives the run on with a person's wish, or hands the wish to the process that is driving it. */
export async function deliver(context: Context, delivery: Delivery): Promise<RunSummary> {
  const { run, wish, options } = delivery;
  const cluster = await context.cluster();
  if (cluster) return (await import('../cluster/forwarding.ts')).forward(context, cluster, delivery);
  const store = await context.store();
  const free = await store.claim(run);
  if (free) return driveHere(context, delivery, free);
  const state = await loadState(store, run);
  const request = wish(state, state.status === 'running', options.by);
  const letter = await store.post(run, request);
  while (!options.signal?.aborted) {
    const lease = await store.claim(run);
    const isUnread = await store.pending(run, letter);
    if (lease && isUnread) return driveHere(context, delivery, lease, letter);
    await lease?.release();
    if (!isUnread) return afterHandover(store, state, request);
    await sleep(POLL_MS);
  }
  return summarise(state);
}

/** Words wait in the store, whether or not a process is driving the run. */
export async function leaveWords(context: Context, run: string, wish: Wish): Promise<RunSummary> {
  const store = await context.store();
  const letter = await store.post(run, wish(await loadState(store, run), false));
  // Once this returns, the next model call has them.
  const isAtWork = async (): Promise<boolean> => (await context.cluster())?.isDriven(run) ?? store.owned(run);
  while ((await isAtWork()) && (await store.pending(run, letter))) await sleep(POLL_MS);
  return summaryOf(store, run);
}
