import type { Request } from '../journal/records.ts';
import { isDecided, openHolds } from '../journal/state.ts';
import { release } from './holds.ts';
import type { Run } from './run.ts';

const POLL_MS = 50;

/** The holds after which a step runs again, and can be given a person's words. */
const HEARING = new Set(['needs_input', 'no_route', 'truncated', 'max_visits']);

function resume(run: Run, { by, feedback, budget }: Request & { type: 'resume' }, releases: boolean): void {
  if (budget) run.recorder.emit('', { type: 'run.granted', budget, by });
  const holds = openHolds(run.state).filter(
    (hold) => !isDecided(hold) && (releases || (budget && hold.kind === 'budget')),
  );
  const hears = (hold: (typeof holds)[number]): boolean => HEARING.has(hold.kind);
  for (const hold of holds) release(run, hold, { kind: 'resume', by, feedback: hears(hold) ? feedback : undefined });
  if (feedback && !holds.some(hears)) run.recorder.emit('', { type: 'step.steered', address: '', text: feedback, by });
}

/** `releases` is false for a run that was interrupted: nobody may have seen its holds, so they stand. */
export function obey(run: Run, request: Request, releases = true): void {
  switch (request.type) {
    case 'decide': {
      const open = run.state.steps[request.address]?.holds[request.key];
      if (open) release(run, open, request.decision);
      return;
    }
    case 'resume':
      return resume(run, request, releases && !request.keepHolds);
    case 'steer': {
      const { address, text, by } = request;
      return run.recorder.emit('', { type: 'step.steered', address, text, by });
    }
    case 'pause':
      return run.halt({ status: 'interrupted' });
    case 'cancel':
      return run.halt({ status: 'cancelled', reason: `Cancelled by ${request.by}.` });
  }
}

/** Obeys what other processes ask. A cancel stays in the inbox until the stop is recorded, so no crash loses it. */
export function readInbox(run: Run): { read(): Promise<void>; close(cancelled: boolean): void } {
  const seen = new Set<number>();
  const cancels: number[] = [];
  let closed = false;
  const read = async (): Promise<void> => {
    for (const { id, request } of await run.host.inbox()) {
      if (closed || seen.has(id) || (run.halted && request.type !== 'cancel')) continue;
      seen.add(id);
      obey(run, request);
      if (request.type === 'cancel') cancels.push(id);
      else run.recorder.attach({ handled: [id] });
    }
  };
  const timer = setInterval(() => read().catch((fault: unknown) => run.halt({ fault })), POLL_MS);
  return {
    read,
    close(cancelled: boolean): void {
      closed = true;
      clearInterval(timer);
      if (cancelled && cancels.length > 0) run.recorder.attach({ handled: cancels });
    },
  };
}
