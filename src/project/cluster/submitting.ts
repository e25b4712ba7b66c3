import { link } from '../../journal/chain.ts';
import type { RunEvent, RunStart } from '../../journal/events.ts';
import { apply, initialState } from '../../journal/fold.ts';
import { summarise } from '../../journal/summary.ts';
import type { RunSummary } from '../../journal/views.ts';
import { HeddleError } from '../../program/errors.ts';
import { standingOf } from '../../store/postgres/agenda.ts';
import type { ClusterBatch, Parcel } from '../../store/postgres/appending.ts';
import { git } from '../../workspace/git/git.ts';
import { inRun } from '../../workspace/site.ts';
import { captureWorkspace } from '../../workspace/transfer/transfer.ts';
import { removeFolder } from '../../workspace/writers/checkouts.ts';
import type { DriveOptions } from '../api.ts';
import type { Context } from '../context.ts';
import { flightsOf } from '../runs/flights.ts';
import type { Plan } from '../runs/planning.ts';
import { intoWorktree, noteFirstTree } from '../runs/starting.ts';
import type { Cluster } from './cluster.ts';
import { follow } from './following.ts';
import { sendHistory } from './history.ts';
import { inPassing } from './pulling.ts';
import { announce } from './temporal.ts';

function firstParcel(context: Context, cluster: Cluster, { program, start }: Plan): Promise<Parcel> {
  return inPassing(context, start.workspace, async (place) => {
    const passing = { ...start, run: place.run };
    await noteFirstTree(context, program, passing);
    start.tree = passing.tree;
    const base = await sendHistory(cluster, place, start.run);
    const { capture, bundle } = await captureWorkspace(place, { base, keep: start.tree ? [start.tree] : [] });
    return { place: 1, capture: JSON.stringify(capture), bundle: bundle as Buffer };
  });
}

function firstBatch(start: RunStart, parcel: Parcel): ClusterBatch {
  const event: RunEvent = { seq: 1, at: Date.now(), frame: '', type: 'run.started', start };
  const json = JSON.stringify(event);
  const entry = { event, json, hash: link('', json) };
  const state = initialState(start);
  apply(state, entry);
  return { entries: [entry], summary: summarise(state), parcel, wake: 0 };
}

/**
 * Watches a new run to its first stop. One that a worker refuses is taken back, so that nothing has started, as on one
 * machine. It stays only where its id has been given out while it waited.
 */
async function followNew(
  context: Context,
  cluster: Cluster,
  { run, branch }: RunStart,
  options: DriveOptions,
): Promise<RunSummary> {
  let isKnown = false;
  const onWaiting = (): void => {
    isKnown = true;
    options.onWaiting?.(run);
  };
  try {
    return await follow(context, cluster, { run, after: 0 }, options.onWaiting ? { ...options, onWaiting } : options);
  } catch (error) {
    if (!(error instanceof HeddleError) || error.code === 'STORE-001') throw error;
    const { seq, refusal } = await standingOf(cluster.postgres.query, run);
    if (seq > 1 || !refusal) throw error;
    if (isKnown || !(await cluster.store.remove(run))) {
      throw HeddleError.from({ ...refusal, message: `${refusal.message}\nThen go on with "heddle resume ${run}".` });
    }
    if (branch) await git(['branch', '-D', branch], { cwd: context.root, env: context.env }).catch(() => {});
    throw error;
  }
}

/** Stores a planned run with its workspace, for the workers, and watches it to its first stop. */
export async function submit(
  context: Context,
  cluster: Cluster,
  plan: Plan,
  options: DriveOptions & { worktree?: boolean },
): Promise<RunSummary> {
  const { store } = cluster;
  const { program, start } = plan;
  const { run, project, planId } = start;
  const temporal = await cluster.temporal();
  // Each machine has the project somewhere else.
  if (start.context === project) start.context = `cluster ${cluster.settings.name}`;
  const lease = await store.create({ run, project, planId, program });
  let leaveWorktree: (() => Promise<void>) | undefined;
  try {
    await flightsOf(store, start)(start.workflow);
    if (options.worktree) leaveWorktree = await intoWorktree(context, start);
    const parcel = await firstParcel(context, cluster, plan);
    start.workspace = project;
    await lease.append(firstBatch(start, parcel));
  } finally {
    await leaveWorktree?.();
    if (leaveWorktree) await removeFolder(inRun({ home: context.home, run }));
    await lease.release();
  }
  await announce(temporal, run);
  return followNew(context, cluster, start, options);
}
