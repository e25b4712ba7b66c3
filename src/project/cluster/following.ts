import { setTimeout as sleep } from 'node:timers/promises';
import type { ModelReply } from '../../agents/model.ts';
import type { RunEvent } from '../../journal/events.ts';
import type { RunSummary } from '../../journal/views.ts';
import { HeddleError } from '../../program/errors.ts';
import { standingOf } from '../../store/postgres/agenda.ts';
import type { DriveOptions } from '../api.ts';
import type { Context } from '../context.ts';
import { harmless } from '../runs/driving.ts';
import { startOf, summaryOf } from '../runs/stored.ts';
import type { Cluster } from './cluster.ts';
import { pull } from './pulling.ts';

/** A run is looked at less often the longer it has been watched. */
const [LEAST_POLL_MS, MOST_POLL_MS] = [10, 250];
const UNATTENDED_MS = 3000;
/** A worker has this long to confirm a pause. It stands in the inbox either way. */
const PAUSE_MS = 5000;

export interface Position {
  run: string;
  /** The last event that the watcher knows of. */
  after: number;
}

/** Passing from one worker to the next is no stop, and no news unless that worker has some. */
function isHandover(event: RunEvent): boolean {
  if (event.type === 'run.resumed') return !event.notices;
  return event.type === 'run.stopped' && event.wake !== undefined;
}

/** A model's text reaches a watcher only through the journal. That of a scripted answer is its step's report. */
function speaking(onText: NonNullable<DriveOptions['onText']>): (event: RunEvent) => void {
  const scripted = new Set<string>();
  return (event) => {
    if (event.type === 'step.finished' && scripted.delete(event.address))
      onText(event.outcome.report ?? '', event.address);
    if (event.type !== 'effect.finished' || event.kind !== 'model') return;
    if (event.value === null) scripted.add(event.address);
    const { parts = [] } = (event.value ?? {}) as Partial<ModelReply>;
    for (const part of parts) if (part.type === 'text') onText(part.text, event.address);
  };
}

/** Says whether the run has stopped, which it has not where the watcher gave up. */
async function watch(cluster: Cluster, run: string, from: number, options: DriveOptions): Promise<boolean> {
  const { store, postgres } = cluster;
  const { signal, detached } = options;
  const onEvent = options.onEvent && harmless(options.onEvent);
  const speak = options.onText && speaking(harmless(options.onText));
  let onWaiting = options.onWaiting && harmless(options.onWaiting);
  const began = performance.now();
  let [after, deadline] = [from, Infinity];
  for (;;) {
    // Asked before reading, so that the last events are not missed.
    const { isGoing, isDriven, seq, refusal } = await standingOf(postgres.query, run);
    // The first event alone is no start, since a worker may yet refuse the run.
    const hasNews = seq > Math.max(after, 1);
    if (hasNews) onWaiting = undefined;
    for await (const page of hasNews && (onEvent || speak) ? store.entries(run, after) : []) {
      for (const { event } of page) {
        speak?.(event);
        if (after === from || !isHandover(event)) onEvent?.(event, run);
        after = event.seq;
      }
    }
    if (!isGoing && refusal) throw HeddleError.from(refusal);
    if (!isGoing) return true;
    const now = performance.now();
    if (now > deadline || (signal?.aborted && detached)) return false;
    if (signal?.aborted && deadline === Infinity) {
      await store.post(run, { type: 'pause' });
      await (await cluster.temporal()).nudge(run);
      deadline = now + PAUSE_MS;
    }
    if (!isDriven && now - began > UNATTENDED_MS) {
      onWaiting?.(run);
      onWaiting = undefined;
    }
    await sleep(Math.min(MOST_POLL_MS, LEAST_POLL_MS + (now - began) / 50));
  }
}

/** Watches a run to its next stop. The workspace that it started in then gets its changes. */
export async function follow(
  context: Context,
  cluster: Cluster,
  { run, after }: Position,
  options: DriveOptions,
): Promise<RunSummary> {
  const hasStopped = await watch(cluster, run, after, options);
  const summary = await summaryOf(cluster.store, run);
  if (!hasStopped) return options.detached ? summary : { ...summary, status: 'interrupted' };
  if ((await startOf(cluster.store, run)).project !== context.root) return summary;
  try {
    const { patches } = await pull(context, cluster, run);
    return patches ? { ...summary, remarks: [`The patches that it kept are in ${patches}`] } : summary;
  } catch (error) {
    // Success has to mean that the changes are here. Any other stop is worth seeing without them.
    if (!(error instanceof HeddleError) || error.code !== 'RUN-009' || summary.status === 'succeeded') throw error;
    return { ...summary, remarks: [error.message] };
  }
}
