import type { Client } from 'pg';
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
  let listener: Client | undefined;
  const drop = (client: Client): void => {
    if (listener === client) listener = undefined;
    client.end().catch(() => {});
  };
  function listen(): void {
    const client = (listener = postgres.client());
    client.on('error', () => drop(client));
    client.on('notification', ({ payload = '' }) => waiting.get(payload)?.forEach((wake) => wake()));
    client
      .connect()
      .then(() => client.query('LISTEN heddle'))
      .catch(() => drop(client));
  }
  return {
    async until(id, signal, look) {
      for (;;) {
        signal.throwIfAborted();
        if (!listener) listen();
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
    close: () => listener && drop(listener),
  };
}
