import { randomUUID } from 'node:crypto';
import { onAbort } from '../../engine/abort.ts';
import { HeddleError, messageOf } from '../../program/errors.ts';
import { type Guesting, guesting, LOST } from '../../store/postgres/seats.ts';
import { keepUp } from '../../store/postgres/tenure.ts';
import type { Desk, Desks } from './desks.ts';
import type { Errand, Reply } from './errands.ts';
import type { Station } from './station.ts';

interface Seating {
  run: string;
  id: string;
  /** Each stops the work in flight. */
  ends: AbortSignal[];
}

async function replyTo(desk: Desk, errand: Errand, signal: AbortSignal): Promise<string> {
  try {
    const value = await (errand.kind === 'model' ? desk.call(errand, signal) : desk.run(errand, signal));
    return JSON.stringify({ value } satisfies Reply<unknown>);
  } catch (error) {
    const { failure } = error instanceof HeddleError ? error : new HeddleError('RUN-001', messageOf(error));
    return signal.aborted || failure.code === 'STORE-001' ? LOST : JSON.stringify({ failure } satisfies Reply<unknown>);
  }
}

async function serve({ bells, drain, driving }: Station, rows: Guesting, seat: Seating, desk: Desk): Promise<void> {
  const working = new Map<string, { stop: AbortController; done: Promise<void> }>();
  const fault = new AbortController();
  const begin = async (id: string, signal: AbortSignal): Promise<void> => {
    const request = await rows.take(id);
    if (request !== undefined) await rows.answer(id, await replyTo(desk, JSON.parse(request) as Errand, signal));
  };
  const links = seat.ends.map((signal) => onAbort(signal, () => fault.abort()));
  try {
    await bells.until(seat.id, fault.signal, async () => {
      const open = await rows.open();
      if (!open) return true;
      for (const [id, { stop }] of working) if (!open.includes(id)) stop.abort();
      // A run that drains here needs its steps finished, and there may be no other worker.
      if (drain.aborted && !driving.has(seat.run)) return !open.some((id) => working.has(id)) || undefined;
      for (const id of open.filter((each) => !working.has(each))) {
        const stop = new AbortController();
        working.set(id, { stop, done: begin(id, stop.signal).catch(() => fault.abort()) });
      }
      return undefined;
    });
  } finally {
    for (const unlink of links) unlink();
    for (const { stop } of working.values()) stop.abort();
    await Promise.all([...working.values()].map(({ done }) => done));
  }
}

/** Does an item's errands for as long as its seat stands. Says whether that is over, or another worker has to go on. */
export async function holdSeat(
  station: Station,
  desks: Desks,
  run: string,
  id: string,
  waits = true,
): Promise<boolean> {
  const { cluster, bells, drain, halt } = station;
  const { postgres, leaseMs } = cluster;
  const holder = randomUUID();
  const rows = guesting(postgres.query, id, holder, leaseMs);
  let asked = 0;
  // An earlier try may be alive and well, though Temporal has lost sight of it.
  const standing = await bells.until(id, halt, async () => {
    asked = performance.now();
    const found = await rows.sit();
    return found === 'taken' && waits && !drain.aborted ? undefined : found;
  });
  if (standing !== 'mine') return standing === 'closed';
  const renewing = guesting(postgres.once, id, holder, leaseMs);
  const tenure = keepUp(asked, leaseMs, async () => (await renewing.sit()) === 'mine');
  const desk = desks.open(run);
  try {
    await serve(station, rows, { run, id, ends: [halt, tenure.lapsed] }, desk);
  } catch {
    // It was told to stop, or cannot reach the database. Either way the seat has to pass on.
  } finally {
    tenure.end();
    desk.close();
  }
  return !(await rows.leave());
}
