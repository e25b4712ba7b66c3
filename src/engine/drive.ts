import type { EventBody, FrameOutcome } from '../journal/events.ts';
import type { Request } from '../journal/records.ts';
import { isFinished, type RunState } from '../journal/state.ts';
import { HeddleError } from '../program/errors.ts';
import type { Program } from '../program/program.ts';
import { onAbort } from './abort.ts';
import type { Host } from './host.ts';
import { wakeOf } from './parking.ts';
import { abandonFrames, receiptOf } from './receipts.ts';
import { obey, readInbox } from './requests.ts';
import { openRoot, runRoot } from './root.ts';
import { type Halt, type Place, Run } from './run.ts';
import { perform } from './steps/perform.ts';

type Stop = Omit<EventBody & { type: 'run.stopped' }, 'type'>;

function stopFor(outcome: FrameOutcome | undefined, halt: Halt | undefined): Stop {
  if (halt && 'reason' in halt) return halt;
  if (outcome?.status === 'succeeded') return { status: 'succeeded', outputs: outcome.outputs };
  if (outcome) return { status: 'failed', error: outcome.error };
  return { status: halt && 'status' in halt ? halt.status : 'interrupted' };
}

/** Commits a worktree, and notes the workspace's stamp, by which a fork knows whether it has changed since. */
async function withWorkspace(run: Run, stop: Stop, wasCutShort: boolean): Promise<Stop> {
  try {
    await run.host.beforeStop?.(stop.status);
    return {
      ...stop,
      tree: run.touched || wasCutShort ? await run.host.workspace.stamp() : (run.state.tree ?? (await run.tree)),
    };
  } catch (error) {
    if (!(error instanceof HeddleError)) throw error;
    return stop.status === 'succeeded' ? { status: 'failed', error: error.failure } : stop;
  }
}

function record({ run, frame }: Place, stop: Stop): void {
  const { state, recorder } = run;
  const { status } = stop;
  if (isFinished(status)) abandonFrames(run, '');
  recorder.emit('', { type: 'run.stopped', ...stop, wake: isFinished(status) ? undefined : wakeOf(run) });
  if (!isFinished(status)) return;
  const receipt = receiptOf(state, frame.state, status);
  try {
    recorder.attach({ seal: run.host.seal({ run: state.start.run, status, events: state.seq, receipt }) });
  } catch (fault) {
    // A run that ended with no seal could never be proved.
    recorder.abandon(fault);
    throw fault;
  }
}

/**
 * Drives a new or a stored run to its next stop, by running its workflow from the top over what the journal has.
 * It throws only for a fault of the store or of Heddle itself, which leaves the run interrupted.
 */
export async function drive(host: Host, program: Program, state: RunState, request?: Request): Promise<void> {
  const run = new Run(state, program, host, perform);
  const before = state.status;
  const isNew = state.seq === 0;
  const resumed = { retry: before === 'failed', ...(host.notices?.length ? { notices: host.notices } : {}) };
  run.recorder.emit('', isNew ? { type: 'run.started', start: state.start } : { type: 'run.resumed', ...resumed });
  const root = openRoot(run, program);
  const unlink = host.signal && onAbort(host.signal, () => run.halt({ status: 'interrupted' }));
  const inbox = readInbox(run);
  if (request) obey(run, request, before === 'held');
  if (!isNew) await inbox.read().catch((fault: unknown) => run.halt({ fault }));
  const outcome = await runRoot(root);
  unlink?.();
  host.workspace.rest();
  const { halted } = run;
  try {
    const stop = await withWorkspace(run, stopFor(outcome, halted), before === 'running');
    inbox.close(stop.status === 'cancelled');
    record(root, stop);
    await run.recorder.sync();
  } finally {
    inbox.close(false);
  }
  if (halted && 'fault' in halted) throw halted.fault;
}
