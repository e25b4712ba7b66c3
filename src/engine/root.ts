import type { FrameOutcome } from '../journal/events.ts';
import type { RunState } from '../journal/state.ts';
import { narrow, USER_AUTHORITY } from '../program/authority.ts';
import { DEFAULT_BUDGET, DEFAULT_UNPRICED_TOKENS } from '../program/budget.ts';
import { HeddleError } from '../program/errors.ts';
import { type Program, workflowOf } from '../program/program.ts';
import { DEFAULT_COMMAND_MINUTES } from '../program/settings.ts';
import { alarm } from './abort.ts';
import { Activity } from './activity.ts';
import { complaint, hasFailed } from './commands.ts';
import { openFrame, runFrame } from './frame.ts';
import { openAccount } from './ledger.ts';
import { idleStatus } from './parking.ts';
import type { Workspace } from './ports.ts';
import { type Account, emit, type Place, type Run, type Visit } from './run.ts';
import { commandsIn } from './steps/arguments.ts';

/** The root has every key of a visit, since Node 20 copies an object many times faster if the copy adds none. */
const UNSET = {
  changes: undefined,
  tier: undefined,
  beneath: undefined,
  seat: undefined,
  frame: undefined,
  locals: undefined,
  declared: undefined,
  calledByModel: undefined,
  phase: undefined,
  apart: undefined,
  draft: undefined,
  step: undefined,
  node: undefined,
  outerSignal: undefined,
} satisfies Partial<Record<keyof Visit, undefined>>;

function budgetOf(state: RunState, program: Program): ReturnType<Account['budget']> {
  const budget = { ...DEFAULT_BUDGET, ...program.settings.budget, ...workflowOf(program).budget, ...state.budget };
  return budget.tokens === undefined ? { ...budget, unpriced_tokens: DEFAULT_UNPRICED_TOKENS } : budget;
}

/** The root frame, under the config's authority and the run's budget. The run parks once all of it is idle. */
export function openRoot(run: Run, program: Program): Place {
  const { state } = run;
  const { planId, inputs, entry, byModel } = state.start;
  const workflow = workflowOf(program);
  const authority = narrow(narrow(USER_AUTHORITY, program.settings), workflow);
  const parkIfIdle = (): void => {
    if (!activity.busy) run.halt({ status: idleStatus(run) });
  };
  const activity: Activity = new Activity(undefined, { onChange: (busy) => busy || setImmediate(parkIfIdle) });
  const heritage = {
    run,
    workspace: run.host.workspace,
    authority,
    activity,
    accounts: [openAccount(() => budgetOf(state, program), state.usage)],
    signal: run.signal,
    skills: { inject: [], discover: [] },
    feedback: [],
    sideBySide: false,
    fresh: false,
    ...UNSET,
  };
  const commands = commandsIn(workflow, inputs, byModel ? narrow(authority, { origin: 'model' }) : authority);
  return openFrame(heritage, { address: '', program, planId, workflow, inputs, commands, depth: 1, entry });
}

/** Holds the whole run when its minutes are over. Gives the way to stop watching. */
function watchMinutes(root: Place): () => void {
  const { run, frame } = root;
  const { state } = run;
  let cancel: (() => void) | undefined;
  const check = (): void => {
    const { minutes } = budgetOf(state, frame.program);
    if (minutes === undefined || run.halted) return;
    const left = minutes * 60_000 - state.drivenMs - (Date.now() - state.at);
    if (left > 0) {
      cancel = alarm(left, check);
      return;
    }
    const shown = { message: `The run is out of budget: its ${minutes} minutes are over.` };
    emit(root, { type: 'hold.opened', hold: { address: '', key: 'minutes', kind: 'budget', reason: 'budget', shown } });
    run.halt({ status: 'held' });
  };
  check();
  return () => cancel?.();
}

/**
 * A worktree has none of the ignored files, such as installed packages. Files that come from another machine may be an
 * agent's, and an install would run its code, so there the commands are not `trusted`.
 */
export async function runSetup(
  workspace: Workspace,
  program: Program,
  run: string,
  signal: AbortSignal,
  trusted = false,
): Promise<void> {
  // Of what the config opens, these need only the variables, such as a registry's token.
  const opened = { ...USER_AUTHORITY.opened, env: program.settings.allow?.env ?? [] };
  const authority = { ...USER_AUTHORITY, opened };
  for (const [index, argv] of program.settings.setup.entries()) {
    const key = `${run}-setup-${index}`;
    const command = { argv, authority, trusted, timeoutMinutes: DEFAULT_COMMAND_MINUTES, key };
    const result = await workspace.run(command, { signal });
    if (hasFailed(result)) throw new HeddleError('RUN-001', complaint(`The setup command ${argv[0]}`, result));
  }
}

async function prepareWorktree(root: Place): Promise<void> {
  const { run, signal, frame } = root;
  await run.recorder.sync();
  await runSetup(run.host.workspace, frame.program, run.state.start.run, signal, !run.host.fresh);
  emit(root, { type: 'run.prepared' });
}

/** Gives nothing if the run has halted. */
export async function runRoot(root: Place): Promise<FrameOutcome | undefined> {
  const { run } = root;
  const stopWatching = watchMinutes(root);
  try {
    run.signal.throwIfAborted();
    if (run.host.fresh || (run.state.start.branch && !run.state.prepared)) await prepareWorktree(root);
    return await runFrame(root);
  } catch (thrown) {
    if (thrown instanceof HeddleError && !run.halted) return { status: 'failed', error: thrown.failure };
    run.halt({ fault: thrown });
    return undefined;
  } finally {
    stopWatching();
  }
}
