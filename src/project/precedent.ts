import type { Precedent } from '../engine/host.ts';
import type { RunStart } from '../journal/events.ts';
import type { Store } from '../store/store.ts';

/** What a fork may take over. There is nothing once the run that it was made from has been removed. */
export async function precedentOf(store: Store, { run, from }: NonNullable<RunStart['fork']>): Promise<Precedent> {
  const precedent: Precedent = { outcomes: new Map(), performed: new Set() };
  const { outcomes, performed } = precedent;
  const routedFailures: Precedent['outcomes'] = new Map();
  let reusable = true;
  for await (const page of store.entries(run)) {
    for (const { event } of page) {
      if (event.type === 'step.started' && event.address === from) reusable = false;
      else if (event.type === 'effect.started') performed.add(event.address);
      else if (event.type === 'run.resumed') precedent.tree = undefined;
      else if (event.type === 'run.stopped') precedent.tree = event.tree;
      else if (event.type === 'step.finished' && reusable && event.outcome.fingerprint) {
        const { address, outcome } = event;
        if (outcome.status === 'succeeded') outcomes.set(address, outcome);
        else if (outcome.exited) routedFailures.set(address, outcome);
      } else if (event.type === 'step.routed') {
        // A command's failure that the workflow went on from is a result. One that ended the run is tried again.
        const failure = routedFailures.get(event.address);
        if (failure && !outcomes.has(event.address)) outcomes.set(event.address, failure);
      }
    }
  }
  return precedent;
}
