import type { Decision, Hold, HoldKind, Shown } from '../journal/events.ts';
import { digest } from '../program/digest.ts';
import { unlessAborted } from './abort.ts';
import { emit, type Place, type Run, type Visit } from './run.ts';

export interface Holding {
  key: string;
  kind: HoldKind;
  /** Asked once: a replay shows what was recorded. */
  show(): Shown | Promise<Shown>;
  approvers?: string[];
}

/** The hold of a step that has had all its visits. */
export function outOfVisits(name: string, visits: number): Holding {
  const message = `${name} has run ${visits} times, which is all that its "max_visits" allows.`;
  return { key: 'max_visits', kind: 'max_visits', show: () => ({ message }) };
}

/** Waits for a person at a step, or gives the decision that was made before. */
export async function hold(visit: Visit, holding: Holding): Promise<Decision> {
  const { node } = visit;
  return node.decisions[holding.key] ?? holdAt(visit, node, holding);
}

/** The address may be that of a step which has not started. Such a hold belongs to the frame. */
export async function holdAt(place: Place, at: { address: string; name: string }, holding: Holding): Promise<Decision> {
  const { run, signal } = place;
  const { address } = at;
  const { key, kind, approvers } = holding;
  signal.throwIfAborted();
  const owner = run.state.steps[address] ?? place.frame.state;
  if (!owner.holds[key]) {
    const reason = kind === 'budget' ? kind : `${kind}:${at.name}`;
    const shown = await place.activity.work(signal, async () => holding.show());
    emit(place, { type: 'hold.opened', hold: { address, key, kind, reason, shown, approvers } });
  }
  const id = `${address} ${key}`;
  const decided = new Promise<Decision>((decide) => run.waiters.set(id, decide));
  try {
    return await place.activity.idle(unlessAborted(decided, signal));
  } finally {
    run.waiters.delete(id);
  }
}

/** The only way past a hold. */
export function release(run: Run, open: Hold, decision: Decision): void {
  const { address, key } = open;
  const frame = run.state.steps[address]?.frame ?? address.slice(0, Math.max(0, address.lastIndexOf('/')));
  run.recorder.emit(frame, { type: 'hold.released', address, key, decision, digest: digest(open.shown) });
  run.waiters.get(`${address} ${key}`)?.(decision);
}
