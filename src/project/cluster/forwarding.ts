import { isFinished } from '../../journal/state.ts';
import type { RunSummary } from '../../journal/views.ts';
import { forgetRefusal } from '../../store/postgres/agenda.ts';
import type { DriveOptions } from '../api.ts';
import type { Context } from '../context.ts';
import { type Delivery, requireHeeded } from '../runs/delivery.ts';
import { loadState } from '../runs/stored.ts';
import type { Cluster } from './cluster.ts';
import { follow, type Position } from './following.ts';
import { announce } from './temporal.ts';

/** Nobody should have to wait for a worker to come, only to be rid of a run. */
async function followCancel(
  context: Context,
  cluster: Cluster,
  from: Position,
  options: DriveOptions,
): Promise<RunSummary> {
  const unattended = new AbortController();
  const signal = AbortSignal.any([unattended.signal, ...(options.signal ? [options.signal] : [])]);
  const summary = await follow(context, cluster, from, {
    ...options,
    signal,
    detached: true,
    onWaiting: () => unattended.abort(),
  });
  if (isFinished(summary.status)) return summary;
  return { ...summary, status: 'running', holds: [], remarks: ['The cancel is stored, and waits for a worker.'] };
}

/** Leaves a person's wish for the workers, and watches the run to its next stop. */
export async function forward(context: Context, cluster: Cluster, delivery: Delivery): Promise<RunSummary> {
  const { run, wish, options } = delivery;
  const { store, postgres } = cluster;
  const temporal = await cluster.temporal();
  const [state, isDriven] = await Promise.all([loadState(store, run), cluster.isDriven(run)]);
  const request = wish(state, isDriven && state.status !== 'held' && state.status !== 'failed', options.by);
  await forgetRefusal(postgres.query, run);
  const letter = await store.post(run, request);
  await announce(temporal, run);
  const from = { run, after: state.seq };
  if (request.type === 'cancel') return followCancel(context, cluster, from, options);
  const summary = await follow(context, cluster, from, options);
  if (!(await store.pending(run, letter))) await requireHeeded(store, state, request);
  return summary;
}
