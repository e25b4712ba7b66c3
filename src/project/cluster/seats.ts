import { randomUUID } from 'node:crypto';
import { relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessAborted } from '../../engine/abort.ts';
import type { Workspace } from '../../engine/ports.ts';
import { Lost, type Seat } from '../../engine/seat.ts';
import { HeddleError } from '../../program/errors.ts';
import type { TimedLease } from '../../store/postgres/leases.ts';
import { hosting, LOST } from '../../store/postgres/seats.ts';
import { privately } from '../../workspace/git/snapshot.ts';
import { inRun } from '../../workspace/site.ts';
import { checkoutOf, takeChanges } from '../../workspace/transfer/returning.ts';
import { manifestOf } from '../../workspace/transfer/transfer.ts';
import { inTurns } from '../../workspace/turns.ts';
import type { Errand, Ran, Reply } from './errands.ts';
import type { Luggage } from './luggage.ts';
import type { Station } from './station.ts';
import { openTickets, type Taker, type Ticket, type Tickets } from './tickets.ts';

const RETRY_MS = 1000;

/** One item's wish for a seat, until it gives that up. */
interface Wish {
  taker: Taker;
  ticket?: Ticket;
  granted: Promise<Ticket>;
  /** What its strand still waits for. On a worker that drains it goes on without a seat, so that it can park. */
  admitted?: Promise<void>;
}

function wishFor(tickets: Tickets, drain: AbortSignal): Wish {
  const wish = {} as Wish;
  wish.granted = new Promise((grant) => {
    wish.taker = (ticket) => grant((wish.ticket = ticket));
  });
  tickets.want(wish.taker);
  const admit = (): void => {
    wish.admitted = undefined;
  };
  if (!wish.ticket) wish.admitted = unlessAborted(wish.granted, drain).then(admit, admit);
  return wish;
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
export function seatsFor(station: Station, lease: TimedLease, luggage: Luggage): { seat: () => Seat; close(): void } {
  const { cluster, bells, drain, log, standIn } = station;
  const { site } = luggage;
  const rows = hosting(cluster.postgres.query, site.run, lease.id);
  const landing = inTurns();

  async function ask(id: string, signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        await rows.open(id);
        await unlessAborted((await cluster.temporal()).seat(site.run, id), signal);
        // It is asked for again now and then, since Temporal may have lost its data.
        const again = Date.now() + 2 * cluster.leaseMs;
        const look = async (): Promise<boolean | undefined> =>
          (await rows.isHeld(id)) || (Date.now() > again ? false : undefined);
        if (await bells.until(id, signal, look)) return;
      } catch (error) {
        if (signal.aborted) return;
        log(`${site.run}: an item waits. ${String(error)}`);
        await sleep(RETRY_MS);
      }
    }
  }

  const tickets = openTickets({ open: ask, close: (id) => void rows.close(id).catch(() => {}) });

  const seatForItem = (): Seat => {
    let wish: Wish | undefined;
    const commands = inTurns();
    async function send<T>(errand: Errand, signal: AbortSignal): Promise<T> {
      const { id: seat } = await unlessAborted((wish ??= wishFor(tickets, drain)).granted, signal);
      const id = randomUUID();
      // If its worker is gone, every other slot may be waiting for something that this item has.
      const watch = setInterval(() => standIn(site.run, seat), 2 * cluster.leaseMs);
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
        clearInterval(watch);
        rows.withdraw(id).catch(() => {});
      }
    }
    return {
      take: () => (wish ??= wishFor(tickets, drain)).admitted,
      give(): void {
        const given = wish;
        wish = undefined;
        if (given?.ticket) tickets.giveBack(given.ticket);
        else if (given) tickets.forget(given.taker);
      },
      call: (model, request, signal) => send({ kind: 'model', model, request }, signal),
      run: (workspace, command, { signal, separate }) =>
        commands(async () => {
          const { root, runDir, borrowed } = workspace;
          const ground = await groundFor(luggage, workspace);
          const errand = { kind: 'command', command, separate, runDir, writer: borrowed && root } as const;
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
  return { seat: seatForItem, close: () => tickets.close() };
}
