import { setTimeout } from 'node:timers/promises';

/** The longest delay that a timer takes; a longer one would fire at once. */
const LONGEST_MS = 2 ** 31 - 1;

/** Throws the signal's own reason at an abort, as the engine expects. */
export async function pause(ms: number, signal: AbortSignal): Promise<void> {
  await setTimeout(Math.min(ms, LONGEST_MS), undefined, { signal }).catch(() => signal.throwIfAborted());
}
