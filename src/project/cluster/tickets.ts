import { randomUUID } from 'node:crypto';
import { controller } from '../../engine/run.ts';

// Asking Temporal for a seat costs far more than an item's own bookkeeping, so a run's items pass their seats on.

/** After this long a seat goes back to Temporal when its item ends, so that other runs get their turn. */
const LONGEST_TURN_MS = 30_000;
/** The next item asks a moment after the one before it has ended. */
const LINGER_MS = 100;

/** A seat that some worker holds. */
export interface Ticket {
  id: string;
  since: number;
}

export type Taker = (ticket: Ticket) => void;

export interface Tickets {
  /** `taker` gets the next that is free, perhaps at once. */
  want(taker: Taker): void;
  forget(taker: Taker): void;
  giveBack(ticket: Ticket): void;
  close(): void;
}

interface Office {
  /** Resolves once a worker holds the seat, or the signal aborts. It never rejects. */
  open(id: string, signal: AbortSignal): Promise<void>;
  close(id: string): void;
}

export function openTickets(office: Office): Tickets {
  const takers = new Set<Taker>();
  const idle = new Map<Ticket, NodeJS.Timeout>();
  const over = controller();
  let asked = 0;
  function retire(ticket: Ticket): void {
    clearTimeout(idle.get(ticket));
    idle.delete(ticket);
    office.close(ticket.id);
  }
  function offer(ticket: Ticket): void {
    const [taker] = takers;
    if (over.signal.aborted || Date.now() - ticket.since > LONGEST_TURN_MS) retire(ticket);
    else if (taker && takers.delete(taker)) taker(ticket);
    else idle.set(ticket, setTimeout(retire, LINGER_MS, ticket));
  }
  async function ask(): Promise<void> {
    const id = randomUUID();
    asked += 1;
    await office.open(id, over.signal);
    asked -= 1;
    offer({ id, since: Date.now() });
  }
  return {
    want(taker) {
      const [free] = idle;
      if (free) {
        clearTimeout(free[1]);
        idle.delete(free[0]);
        return taker(free[0]);
      }
      takers.add(taker);
      if (asked < takers.size) void ask();
    },
    forget: (taker) => void takers.delete(taker),
    giveBack: offer,
    close(): void {
      over.abort();
      for (const ticket of idle.keys()) retire(ticket);
    },
  };
}
