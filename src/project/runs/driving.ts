import { existsSync } from 'node:fs';
import { drive } from '../../engine/drive.ts';
import type { Host } from '../../engine/host.ts';
import type { Agent, Workspace } from '../../engine/ports.ts';
import type { RunStart } from '../../journal/events.ts';
import { GENERATED_PROGRAM } from '../../journal/fold-steps.ts';
import type { Request } from '../../journal/records.ts';
import { isFinished, type RunState } from '../../journal/state.ts';
import { summarise } from '../../journal/summary.ts';
import type { RunSummary } from '../../journal/views.ts';
import { type Program, stepsOf, workflowOf } from '../../program/program.ts';
import { signingKey } from '../../store/key.ts';
import type { Lease } from '../../store/store.ts';
import { realPath } from '../../workspace/paths.ts';
import { inRun } from '../../workspace/site.ts';
import { openWorkspace } from '../../workspace/workspace.ts';
import type { DriveOptions } from '../api.ts';
import type { Context } from '../context.ts';
import { wantsTraces } from '../telemetry/wanted.ts';
import { flightsOf } from './flights.ts';
import { openToolset } from './toolset.ts';

/** A run that this process has the right to drive. */
export interface Taken {
  lease: Lease;
  program: Program;
  state: RunState;
  /** From `requireReady` on this machine, where the run was planned on another. */
  notices?: string[];
}

export function generates(program: Program): boolean {
  return stepsOf(program).some((step) => step.kind === 'call' && 'generated' in step.target);
}

export function workspaceOf(
  { home, env, root: project, standIns }: Context,
  program: Program,
  { run, workspace: root, secrets }: Pick<RunStart, 'run' | 'workspace' | 'secrets'>,
): Workspace {
  const agentWrites = workflowOf(program).contract.effects.agent_writes;
  return openWorkspace({
    root,
    home,
    run,
    settings: program.settings,
    env,
    secrets,
    agentWrites,
    copyOf: standIns && project,
  });
}

function lazyAgent({ agent, env }: Context): Agent {
  let loaded = agent;
  return async (scope, turn) => {
    loaded ??= (await import('../../agents/agent.ts')).createAgent({ env });
    return loaded(scope, turn);
  };
}

/** A view cannot fail a run. */
export function harmless<Args extends unknown[]>(listener: (...args: Args) => unknown): (...args: Args) => void {
  return (...args) => {
    try {
      const result = listener(...args);
      if (result instanceof Promise) result.catch(() => {});
    } catch {}
  };
}

function generatedSoFar(state: RunState): Program[] {
  return Object.values(state.steps).flatMap(
    ({ effects }) => (effects[GENERATED_PROGRAM]?.outcome?.value as Program) ?? [],
  );
}

async function commitChanges({ env }: Context, { settings }: Program, start: RunStart, status: string): Promise<void> {
  const { commitWorktree } = await import('../../workspace/git/worktree.ts');
  const subject = start.task.trim().split('\n', 1)[0]?.slice(0, 72) || `Run ${start.workflow}`;
  const message = `${subject}\n\nWorkflow: ${start.workflow}\nRun: ${start.run} (${status})`;
  await commitWorktree(start.workspace, message, { env, secrets: start.secrets, settings });
}

const landing = (): Promise<typeof import('../../workspace/writers/landing.ts')> =>
  import('../../workspace/writers/landing.ts');

/** Drives a run to its next stop. The lease stays with the caller. */
export async function driveRun(
  context: Context,
  { lease, program, state, notices }: Taken,
  { signal, onEvent, onText, fresh, parking }: DriveOptions,
  request?: Request,
): Promise<RunSummary> {
  const { start } = state;
  const { run } = start;
  const store = await context.store();
  // A damaged key has to show before the work, not after it.
  const key = context.key ?? signingKey(context.home);
  const takeOff = flightsOf(store, start);
  const land = request?.type === 'cancel' ? undefined : await takeOff(start.workflow);
  const workspace = workspaceOf(context, program, start);
  const place = { home: realPath(context.home), run, env: context.env };
  const toolset = openToolset(context, workspace, start);
  const isTraced = wantsTraces() && !context.standIns;
  const tracing = isTraced ? (await import('../telemetry/tracing.ts')).traceRun(state) : undefined;
  const host: Host = {
    append: (batch) => lease.append(batch),
    inbox: () => lease.inbox(),
    seal: (root) => key.seal(root),
    workspace,
    tools: toolset.tools,
    agent: lazyAgent(context),
    startScript: async (launch) => (await import('../../javascript/machine.ts')).startScript(launch),
    async compile(arrival) {
      const { compileGenerated } = await import('./generated.ts');
      const generated = await compileGenerated({ ...context, root: start.project }, start, arrival, program.settings);
      await toolset.add(generated);
      return generated;
    },
    cached: (key) => store.cached(key),
    cache: (key, value) => store.cache(key, value, run),
    takeOff,
    standIns: context.standIns,
    precedent: start.fork && (await (await import('./precedent.ts')).precedentOf(store, start.fork)),
    beforeStop: start.branch ? (status) => commitChanges(context, program, start, status) : undefined,
    signal,
    fresh,
    parking,
    notices: notices?.filter((notice) => !start.notices.includes(notice)),
    seat: context.seat,
    onEvent:
      (onEvent ?? tracing) &&
      harmless((event) => {
        tracing?.see(event);
        return onEvent?.(event, run);
      }),
    onText: onText && harmless(onText),
  };
  if (start.branch && state.status === 'running') {
    await (await import('../../workspace/git/stale-locks.ts')).clearStaleLocks(start.workspace, start.branch);
  }
  if (state.seq > 0 && existsSync(inRun(place, 'merges'))) await (await landing()).finishLandings(place);
  try {
    for (const each of [program, ...generatedSoFar(state)]) await toolset.add(each);
    await drive(host, program, state, request);
  } finally {
    await Promise.all([toolset.close(), tracing?.close()]);
  }
  if (isFinished(state.status)) await land?.();
  if (isFinished(state.status) && existsSync(inRun(place, 'writers'))) await (await landing()).removeWriters(place);
  // All is on its branch now, which git lets nobody check out while a worktree has it.
  if (start.branch && state.status === 'succeeded') {
    await (await import('../../workspace/git/worktree.ts')).removeWorktree({
      ...context,
      repository: start.project,
      run,
    });
  }
  return summarise(state);
}
