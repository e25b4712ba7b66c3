import { HeddleError } from '../program/errors.ts';

const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/** Gives the way to stop listening. A signal's own list is searched on every change, which a wide fan-out would feel. */
export function onAbort(signal: AbortSignal, listener: () => void): () => void {
  let all = listeners.get(signal);
  if (!all) {
    const created = new Set<() => void>();
    signal.addEventListener('abort', () => {
      for (const each of created) each();
    });
    listeners.set(signal, created);
    all = created;
  }
  if (signal.aborted) listener();
  else all.add(listener);
  return () => void all.delete(listener);
}

export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = onAbort(signal, () => reject(signal.reason));
    void promise.then(resolve, reject).then(stop);
  });
}

/** The signal's reason, or the error of stopped work that has it as its cause and adds what it knows. */
export function reasonOf(signal: AbortSignal, thrown: unknown): unknown {
  return thrown instanceof HeddleError && thrown.cause === signal.reason ? thrown : signal.reason;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** A timer of any length. Gives the way to cancel it. */
export function alarm(ms: number, ring: () => void): () => void {
  const due = Date.now() + ms;
  let timer: NodeJS.Timeout | undefined;
  const check = (): void => {
    const left = due - Date.now();
    if (left > 0) timer = setTimeout(check, Math.min(left, LONGEST_TIMER_MS));
    else ring();
  };
  check();
  return () => clearTimeout(timer);
}

export async function sleepUntil(time: number, signal: AbortSignal): Promise<void> {
  let cancel: (() => void) | undefined;
  const rung = new Promise<void>((ring) => {
    cancel = alarm(time - Date.now(), ring);
  });
  await unlessAborted(rung, signal).finally(cancel);
}
