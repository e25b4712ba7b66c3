import type { Budget } from '../program/budget.ts';
import { HeddleError } from '../program/errors.ts';
import { alarm, onAbort } from './abort.ts';
import { openAccount } from './ledger.ts';
import { controller, emit, type Visit } from './run.ts';

export interface Limit {
  /** Names its clock among those of the step. */
  clock: 'timeout' | 'budget' | 'callee' | 'script';
  /** Whose limit it is, for messages. */
  owner: string;
  budget: Budget;
}

/** Runs `body` under a budget or a timeout. Running out aborts all that is beneath it, with `RUN-007`. */
export async function limited<V extends Visit, T>(visit: V, limit: Limit, body: (inner: V) => Promise<T>): Promise<T> {
  const { clock, owner, budget } = limit;
  const { node, run } = visit;
  const own = controller();
  const unlink = onAbort(visit.signal, () => own.abort(visit.signal.reason));
  const abort = (message: string): HeddleError => {
    const error = new HeddleError(clock === 'script' ? 'RUN-008' : 'RUN-007', message, { address: node.address });
    own.abort(error);
    return error;
  };
  const exhaust = (shortfall: string): HeddleError =>
    abort(`${owner} ran out of its budget: ${shortfall}. Raise its "budget", then fork the run.`);
  const { minutes } = budget;
  let cancel: (() => void) | undefined;
  const tick = (ticking: boolean): void => {
    cancel?.();
    if (minutes === undefined || run.halted) return;
    emit(visit, { type: 'clock.set', address: node.address, clock, ticking });
    if (!ticking) return;
    cancel = alarm(minutes * 60_000 - (node.clocks[clock]?.elapsedMs ?? 0), () => {
      if (clock === 'timeout') abort(`${owner} timed out after ${minutes} minutes. Raise its "timeout_minutes".`);
      else if (clock === 'script')
        abort(`${owner} ran for more than ${minutes} minutes. Raise "limits.script_minutes".`);
      else exhaust(`its ${minutes} minutes are over`);
    });
  };
  const accounts = [...visit.accounts, openAccount(() => budget, node.usage, exhaust)];
  tick(true);
  try {
    return await visit.activity.child({ onChange: tick }, (activity) =>
      body({ ...visit, signal: own.signal, accounts, activity }),
    );
  } finally {
    tick(false);
    unlink();
  }
}

/** One attempt of a step, under its `timeout_minutes`. */
export function timed<V extends Visit, T>(visit: V, body: (inner: V) => Promise<T>): Promise<T> {
  const { name, timeoutMinutes: minutes } = visit.step;
  if (minutes === undefined) return body(visit);
  return limited(visit, { clock: 'timeout', owner: `The step ${name}`, budget: { minutes } }, body);
}
