import { openHolds } from '../journal/state.ts';
import { sleepUntil } from './abort.ts';
import type { Run, Visit } from './run.ts';

async function doze({ run, activity, signal }: Visit, wake: number, until: number): Promise<void> {
  const sleeper = { wake };
  run.sleepers.add(sleeper);
  await activity.idle(sleepUntil(until, signal));
  run.sleepers.delete(sleeper);
}

export function waitUntil(visit: Visit, until: number): Promise<void> {
  const isLong = until - Date.now() > (visit.run.host.parking?.waitMs ?? Infinity);
  return isLong ? doze(visit, until, until) : sleepUntil(until, visit.signal);
}

/** Only the run's halt ends it. */
export function park(visit: Visit): Promise<void> {
  return doze(visit, Date.now(), Infinity);
}

export function wakeOf({ sleepers }: Run): number | undefined {
  return sleepers.size === 0 ? undefined : [...sleepers].reduce((first, { wake }) => Math.min(first, wake), Infinity);
}

/** What a run is when all of it is idle. It is held only if a person can do something for it sooner than a process. */
export function idleStatus(run: Run): 'held' | 'interrupted' {
  const wake = wakeOf(run);
  return wake === undefined || (wake > Date.now() && openHolds(run.state).length > 0) ? 'held' : 'interrupted';
}
