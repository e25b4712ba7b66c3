// Money is in whole cents. A purse is one budget, and a model call draws on all the purses above it.
import { abortable } from '../world.ts';
import { hold, ifSpent, SPENT } from './basics.ts';

export const CRASH = new Error('The process has died.');

export function purseOf(budget = {}, purse = { cents: Infinity, turns: Infinity, spent: 0, taken: 0, open: [] }) {
  if (budget.usd !== undefined) purse.cents = Math.round(budget.usd * 100);
  if (budget.agent_turns !== undefined) purse.turns = budget.agent_turns;
  return purse;
}

export const reservedIn = ({ open }) => open.reduce((sum, call) => sum + call.worst, 0);

function fits(purse, call) {
  return purse.spent + reservedIn(purse) + call.worst <= purse.cents && purse.taken + purse.open.length < purse.turns;
}

function settle(purses, call, cents, turns) {
  for (const purse of purses) {
    purse.open = purse.open.filter((other) => other !== call);
    purse.spent += cents;
    purse.taken += turns;
  }
}

/** Running out of a budget ends all that is beneath it, whatever routes that has. */
export function under(at, purse, body) {
  purse.owner = new AbortController();
  const signal = AbortSignal.any([at.signal, purse.owner.signal]);
  return body({ ...at, signal, purses: [...at.purses, purse] }).catch(ifSpent);
}

async function reserveAndCall(at, address, name, call) {
  const { run, purses } = at;
  const signal = AbortSignal.any([at.signal, run.life.signal]);
  for (let short; (short = purses.filter((purse) => !fits(purse, call))).length > 0; ) {
    if (short.some(({ open }) => open.length > 0)) {
      run.reached('a call that waits for others to settle');
      await abortable(signal, (wake) => run.queue.push(wake));
      signal.throwIfAborted();
    } else if (short.at(-1) === run.root) {
      await hold(at, address, 'budget');
      return false;
    } else {
      short.at(-1).owner.abort(SPENT);
      throw SPENT;
    }
  }
  for (const purse of purses) purse.open.push(call);
  if (run.root.open.length > 1) run.reached('calls side by side');
  await run.world.turn(`reply ${name}`, signal).catch((reason) => {
    settle(purses, call, call.worst, 0);
    throw reason;
  });
  settle(purses, call, call.cents, 1);
  for (const wake of run.queue.splice(0)) wake();
  return true;
}

/** Gives whether the call was made. After a crash or a hold it was not, and its agent asks again. */
export const pay = (at, address, name, call) =>
  reserveAndCall(at, address, name, call).catch((reason) => reason !== CRASH && Promise.reject(reason));
