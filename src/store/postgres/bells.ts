import { onAbort, unlessAborted } from '../../engine/abort.ts';
import type { Postgres } from './connection.ts';

/** A notification may be lost with its connection, so whoever waits looks again this often. */
const LOOK_MS = 1000;

/** SQL that wakes whoever waits for the id in `column`, as its statement commits. */
export function ring(column: string): string {
  return `pg_notify('heddle', ${column}::text)`;
}

export interface Bells {
  /** Calls `look` now, and whenever the id's bell rings, until it gives something. */
  until<T>(id: string, signal: AbortSignal, look: () => Promise<T | undefined>): Promise<T>;
  close(): void;
}

export function openBells(postgres: Postgres): Bells {
  const waiting = new Map<string, Set<() => void>>();
  const hear = (id: string): void => waiting.get(id)?.forEach((wake) => wake());
  let hangUp: (() => void) | undefined;
  return {
    async until(id, signal, look) {
      for (;;) {
        signal.throwIfAborted();
        hangUp ??= postgres.listen('heddle', hear, () => (hangUp = undefined));
        let wake!: () => void;
        const rung = new Promise<void>((resolve) => (wake = resolve));
        const sleepers = (waiting.get(id) ?? new Set()).add(wake);
        waiting.set(id, sleepers);
        const timer = setTimeout(wake, LOOK_MS);
        const stopListening = onAbort(signal, wake);
        try {
          const found = await unlessAborted(look(), signal);
          if (found !== undefined) return found;
          await rung;
        } finally {
          clearTimeout(timer);
          stopListening();
          sleepers.delete(wake);
          if (sleepers.size === 0) waiting.delete(id);
        }
      }
    },
    close: () => hangUp?.(),
  };
}
