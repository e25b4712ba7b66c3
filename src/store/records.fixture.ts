import { link } from '../journal/chain.ts';

export const PROGRAM = { root: 'w', workflows: { w: { name: 'w', steps: [] } } };

export function newRun(run, project = '/project') {
  return { run, project, planId: 'plan', program: PROGRAM };
}

export function entry(seq, value = seq) {
  const event = { seq, at: 1, frame: '', type: 'effect.finished', address: 'a#1', key: 'k', kind: 'fact', value };
  const json = JSON.stringify(event);
  return { event, json, hash: link('', json) };
}

/** A run with one event, and its lease. */
export async function started(store, run, { status = 'running', project, value = 1 } = {}) {
  const lease = await store.create(newRun(run, project));
  await lease.append({ entries: [entry(1, value)], summary: { run, status } });
  return lease;
}

export async function eventsOf(store, run, afterSeq) {
  const events = [];
  for await (const page of store.entries(run, afterSeq)) events.push(...page.map(({ event }) => event));
  return events;
}

export function flight(run, implementation, context = 'here') {
  return { context, workflow: 'lint', implementation, run };
}
