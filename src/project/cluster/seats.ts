import { randomUUID } from 'node:crypto';
import { relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessAborted } from '../../engine/abort.ts';
import type { Workspace } from '../../engine/ports.ts';
import { Lost, type Seat } from '../../engine/seat.ts';
import { HeddleError } from '../../program/errors.ts';
import type { TimedLease } from '../../store/postgres/leases.ts';
import { hosting, LOST } from '../../store/postgres/seats.ts';
import { checkoutOf, takeChanges } from '../../workspace/returning.ts';
import { inRun } from '../../workspace/site.ts';
import { privately } from '../../workspace/snapshot.ts';
import { manifestOf } from '../../workspace/transfer.ts';
import type { Errand, Ran, Reply } from './errands.ts';
import type { Luggage } from './luggage.ts';
import type { Station } from './station.ts';
import { inTurns } from '../../workspace/turns.ts';

const RETRY_MS = 1000;

/** One asking for a seat, until the seat is given up. */
interface Ticket {
  id: string;
  closed: AbortController;
  /** Both resolve, and never reject: once a worker holds the seat, and at the latest when this worker drains. */
  seated: Promise<void>;
  admitted?: Promise<void>;
}

/** Every write is stored before the next effect starts, so the newest parcel has all that a command may need. */
async function groundFor({ site, last }: Luggage, { root, borrowed }: Workspace): Promise<Luggage['last']> {
  if (!borrowed) return last;
  const slug = relative(inRun(site, 'writers'), root).split(sep)[0] as string;
  const { writers } = await manifestOf(last.capture, privately(site, checkoutOf(site.root)));
  const files = writers[slug];
  if (!files) throw new Error(`The worktree ${slug} has not been stored`);
  return { place: last.place, capture: { ...last.capture, files } };
}

/** The run's side of its seats. */
export function seatsFor({ cluster, bells, drain, log }: Station, lease: TimedLease, luggage: Luggage): () => Seat {
  const { site } = luggage;
  const rows = hosting(cluster.postgres.query, site.run, lease.id);
  const landing = inTurns();

  async function ask(id: string, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        await rows.open(id);
        await unlessAborted((await cluster.temporal()).seat(site.run, id), signal);
        await bells.until(id, signal, async () => (await rows.isHeld(id)) || undefined);
        return;
      } catch (error) {
        if (signal.aborted) return;
        log(`${site.run}: an item waits. ${String(error)}`);
        await sleep(RETRY_MS);
      }
    }
  }

  function open(): Ticket {
    const [id, closed] = [randomUUID(), new AbortController()];
    const ticket: Ticket = { id, closed, seated: ask(id, closed.signal) };
    const admit = (): void => {
      ticket.admitted = undefined;
    };
    ticket.admitted = unlessAborted(ticket.seated, drain).then(admit, admit);
    return ticket;
  }

  return () => {
    let ticket: Ticket | undefined;
    const commands = inTurns();
    async function send<T>(errand: Errand, signal: AbortSignal): Promise<T> {
      const [{ id: seat, seated }, id] = [(ticket ??= open()), randomUUID()];
      await unlessAborted(seated, signal);
      try {
        await rows.send(seat, id, JSON.stringify(errand));
        const text = await bells.until(id, signal, () => rows.result(id));
        if (text === LOST) throw new Lost();
        const reply = JSON.parse(text) as Reply<T>;
        if ('failure' in reply) throw HeddleError.from(reply.failure);
        return reply.value;
      } catch (error) {
        // An outage is no failure of the step.
        throw error instanceof HeddleError && error.code === 'STORE-001' ? new Lost() : error;
      } finally {
        rows.withdraw(id).catch(() => {});
      }
    }
    return {
      take: () => (ticket ??= open()).admitted,
      give(): void {
        const given = ticket;
        ticket = undefined;
        given?.closed.abort();
        given?.seated.then(() => rows.close(given.id)).catch(() => {});
      },
      call: (model, request, signal) => send({ kind: 'model', model, request }, signal),
      run: (workspace, command, { signal, separate }) =>
        commands(async () => {
          const { root, runDir, borrowed } = workspace;
          const ground = await groundFor(luggage, workspace);
          const errand = { kind: 'command', command, separate, runDir, isWriter: borrowed !== undefined } as const;
          const { result, changes } = await send<Ran>({ ...errand, ...ground }, signal);
          if (!changes) return result;
          const journey = {
            from: ground.capture,
            to: changes.capture,
            bundles: [Buffer.from(changes.bundle, 'base64')],
          };
          await landing(() => takeChanges({ ...site, root }, runDir, journey)).catch((error: unknown) => {
            if (!(error instanceof HeddleError)) throw error;
            const fix = 'Have each item write files of its own, or set "concurrency: 1".';
            throw new HeddleError(error.code, `${error.message} ${fix}`);
          });
          return result;
        }),
    };
  };
}
