import type { RunStart } from '../../journal/events.ts';
import { initialState } from '../../journal/fold.ts';
import type { RunSummary } from '../../journal/views.ts';
import { USER_AUTHORITY } from '../../program/authority.ts';
import { type Program, stepsOf } from '../../program/program.ts';
import type { DriveOptions, RunOptions, StartedRun } from '../api.ts';
import type { Context } from '../context.ts';
import { driveRun, generates, workspaceOf } from './driving.ts';
import type { Leftovers } from './entry.ts';
import { type Plan, planRun } from './planning.ts';
import { runId } from './stored.ts';

/** Makes a planned run start at a step, with what an earlier run left. */
export async function enterAt(
  context: Context,
  plan: Plan,
  path: string | undefined,
  leftovers: Leftovers,
): Promise<void> {
  const { program, start } = plan;
  const { entryFor } = await import('./entry.ts');
  const { compileGenerated } = await import('./generated.ts');
  start.entry = await entryFor(program, path, {
    leftovers,
    compile: (file, step) =>
      compileGenerated(context, start, { path: file, step, authority: USER_AUTHORITY, depth: 1 }, program.settings),
  });
}

export async function intoWorktree(
  { root: repository, home, env }: Context,
  start: RunStart,
): Promise<() => Promise<void>> {
  const { addWorktree, removeWorktree } = await import('../../workspace/git/worktree.ts');
  const place = { repository, home, env, run: start.run };
  const { root, branch } = await addWorktree(place);
  Object.assign(start, { workspace: root, branch });
  return () => removeWorktree(place);
}

/** Gates show their diff against it. */
export async function noteFirstTree(context: Context, program: Program, start: RunStart): Promise<void> {
  if (stepsOf(program).some(({ gate }) => gate) || generates(program)) {
    start.tree = await workspaceOf(context, program, start).tree({ first: true });
  }
}

/** Drives a planned run to its first stop. */
export async function launch(
  context: Context,
  { program, start }: Plan,
  options: DriveOptions & { worktree?: boolean },
): Promise<RunSummary> {
  const cluster = await context.cluster();
  if (cluster) return (await import('../cluster/submitting.ts')).submit(context, cluster, { program, start }, options);
  const store = await context.store();
  const { run, project, planId } = start;
  const lease = await store.create({ run, project, planId, program });
  const state = initialState(start);
  let leaveWorktree: (() => Promise<void>) | undefined;
  try {
    if (options.worktree) leaveWorktree = await intoWorktree(context, start);
    await noteFirstTree(context, program, start);
    return await driveRun(context, { lease, program, state }, options);
  } finally {
    if (state.seq === 0) await leaveWorktree?.();
    await lease.release();
  }
}

export async function enterAsAsked(context: Context, plan: Plan, { step, reuse }: RunOptions): Promise<void> {
  if (reuse !== undefined) {
    const store = await context.store();
    const { leftoversOf } = await import('./entry.ts');
    await enterAt(context, plan, step, await leftoversOf(store, await runId(store, reuse)));
  } else if (step !== undefined) await enterAt(context, plan, step, []);
}

export async function runWorkflow(context: Context, target: string, options: RunOptions): Promise<RunSummary> {
  const plan = await planRun(context, target, options);
  await enterAsAsked(context, plan, options);
  return launch(context, plan, options);
}

export function startWorkflow(context: Context, target: string, options: RunOptions): Promise<StartedRun> {
  return new Promise((started, refused) => {
    const finished: Promise<RunSummary> = runWorkflow(context, target, {
      ...options,
      onEvent(event, run) {
        started({ run, finished });
        return options.onEvent?.(event, run);
      },
      onWaiting(run) {
        started({ run, finished });
        return options.onWaiting?.(run);
      },
    });
    finished.then(({ run }) => started({ run, finished }), refused);
  });
}
