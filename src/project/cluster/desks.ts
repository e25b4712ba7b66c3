import type { ModelRequest } from '../../agents/model.ts';
import { inRun } from '../../workspace/site.ts';
import { inTurns } from '../../workspace/turns.ts';
import { removeFolder } from '../../workspace/writers/checkouts.ts';
import { requireReady } from '../runs/readiness.ts';
import { startOf } from '../runs/stored.ts';
import { type Checkout, runIn } from './checkout.ts';
import type { CommandErrand, ModelErrand, Ran } from './errands.ts';
import type { Station } from './station.ts';

/** Starts the name of a folder in which items' commands run. */
export const CHECKOUT = 'item-';
/** A run's checkouts are kept this long for its next items, so that `setup` does not run for each. */
const KEPT_MS = 60_000;

/** Where one seat's errands are done. */
export interface Desk {
  call(errand: ModelErrand, signal: AbortSignal): Promise<unknown>;
  run(errand: CommandErrand, signal: AbortSignal): Promise<Ran>;
  close(): void;
}

export interface Desks {
  open(run: string): Desk;
}

type Pinned = Pick<Checkout, 'program' | 'start'>;

/** What a worker keeps of a run whose items it works on. */
interface Visitor {
  pinned?: Pinned;
  free: Checkout[];
  desks: number;
  expiry?: NodeJS.Timeout;
}

/** This worker has to be as fit for the run as the one that drives it. */
async function admit({ context, cluster: { store } }: Station, run: string): Promise<Pinned> {
  const [program, start] = await Promise.all([store.program(run), startOf(store, run)]);
  await requireReady(context, program, start);
  return { program, start };
}

export function openDesks(station: Station): Desks {
  const { home, env } = station.context;
  const visitors = new Map<string, Visitor>();
  let made = 0;
  const discard = ({ name }: Checkout): void => void removeFolder(inRun({ home, run: name })).catch(() => {});
  return {
    open(run) {
      const visitor = visitors.get(run) ?? { free: [], desks: 0 };
      visitors.set(run, visitor);
      clearTimeout(visitor.expiry);
      visitor.desks += 1;
      const pinned = async (): Promise<Pinned> => (visitor.pinned ??= await admit(station, run));
      let checkout: Checkout | undefined;
      const commands = inTurns();
      async function runNext(errand: CommandErrand, signal: AbortSignal): Promise<Ran> {
        checkout ??= visitor.free.pop() ?? { ...(await pinned()), name: `${CHECKOUT}${++made}`, place: 0 };
        try {
          return await runIn(station, checkout, errand, signal);
        } finally {
          if (checkout.isBroken) {
            discard(checkout);
            checkout = undefined;
          }
        }
      }
      return {
        async call({ model, request }, signal) {
          const { openModel } = await import('../../agents/providers/models.ts');
          const opened = await openModel(model, (await pinned()).program.settings, env);
          return opened.call({ ...(request as ModelRequest), signal, onText() {} });
        },
        // A command that was withdrawn may still be ending.
        run: (errand, signal) => commands(() => runNext(errand, signal)),
        close(): void {
          if (checkout) visitor.free.push(checkout);
          if (--visitor.desks > 0) return;
          visitor.expiry = setTimeout(() => {
            visitors.delete(run);
            visitor.free.forEach(discard);
          }, KEPT_MS).unref();
        },
      };
    },
  };
}
