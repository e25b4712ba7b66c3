// In the model, `at` is where a step stands: its `run`, `frame`, `strand`, `purses`, `names` and abort `signal`.
import { abortable } from '../world.ts';

export const ok = (value, result = 'pass') => ({ status: 'succeeded', result, value });
export const failed = (code, more = {}) => ({ status: 'failed', result: 'fail', value: null, code, ...more });

export const SPENT = new Error('A budget is spent.');
export const ifSpent = (reason) => (reason === SPENT ? failed('RUN-007') : Promise.reject(reason));

/** What the run knows under a key, which is `fresh` the first time. It outlasts an attempt. */
export function kept({ run }, key, fresh) {
  if (!run.memory.has(key)) run.memory.set(key, fresh);
  return run.memory.get(key);
}

export const mostVisits = ({ frame }, step) => step.max_visits ?? frame.workflow.max_visits ?? 10;

export async function hold({ run, strand, signal }, address, kind) {
  run.reached(`a hold for ${kind}`);
  if (strand) run.reached('a hold in a fan-out');
  const decision = abortable(
    signal,
    (release) => run.holds.set(address, { address, kind, release }),
    () => run.holds.delete(address),
  );
  strand?.rest();
  const decided = await decision;
  await strand?.wake();
  return decided;
}

/** Ends the whole run, and never returns. */
export function cancel({ run }) {
  run.ending = { status: 'cancelled' };
  return new Promise(() => {});
}

/** Whether an agent has asked for its step to be visited again. */
export async function asksAgain(at, { request }, address) {
  if (request === 'hold') await hold(at, address, 'needs_input');
  return request === 'hold' || request === 'loop';
}
