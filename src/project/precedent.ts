import type { Precedent } from '../engine/host.ts';
import type { RunStart } from '../journal/events.ts';
import { WORKTREE } from '../journal/fold-steps.ts';
import type { Store } from '../store/store.ts';

/** An address, and those of the steps that it lies inside. */
function around(address: string): string[] {
  return [...address.matchAll(/[/[]|$/g)].map(({ index }) => address.slice(0, index));
}

/** What a fork may take over. There is nothing once the run that it was made from has been removed. */
export async function precedentOf(store: Store, { run, from }: NonNullable<RunStart['fork']>): Promise<Precedent> {
  const precedent: Precedent = { outcomes: new Map(), finished: new Map(), performed: new Set() };
  const { outcomes, performed } = precedent;
  const routedFailures: Precedent['outcomes'] = new Map();
  const unmerged = new Set<string>();
  const identities = new Map<string, string>();
  const keyOf = ({ address }: { address: string }): string => identities.get(address) ?? address;
  const inFlight = new Set<string>();
  /** Once `from` has started, the items and branches that were at work beside it. */
  let beside: Set<string> | undefined;
  const isReusable = ({ address }: { address: string }): boolean =>
    !beside || around(address).some((each) => beside?.has(each));
  let parent: RunStart['fork'];
  for await (const page of store.entries(run)) {
    for (const { event } of page) {
      if (event.type === 'run.started') parent = event.start.fork;
      else if (event.type === 'step.started') inFlight.add(event.address);
      else if (event.type === 'step.finished') inFlight.delete(event.address);
      // A step that was renamed or moved is known by its fingerprint.
      if (event.type === 'step.finished' && event.outcome.fingerprint) performed.add(event.outcome.fingerprint);
      if (event.type === 'effect.finished' && event.key === WORKTREE) unmerged.add(keyOf(event));
      else if (event.type === 'step.finished' && event.outcome.merged) unmerged.delete(keyOf(event));
      if (event.type === 'step.started' && event.identity) identities.set(event.address, event.identity);
      else if (
        event.type === 'step.finished' &&
        identities.has(event.address) &&
        !event.outcome.error &&
        isReusable(event)
      ) {
        precedent.finished.set(keyOf(event), event.seq);
      }
      if (event.type === 'step.started' && event.address === from) {
        beside ??= new Set([...inFlight].filter((address) => !around(from).includes(address)));
      } else if (event.type === 'effect.started') performed.add(keyOf(event));
      else if (event.type === 'run.resumed') precedent.tree = undefined;
      else if (event.type === 'run.stopped') precedent.tree = event.tree;
      else if (event.type === 'step.finished' && event.outcome.fingerprint && isReusable(event)) {
        const [address, { outcome }] = [keyOf(event), event];
        if (outcome.status === 'succeeded') outcomes.set(address, outcome);
        else if (outcome.exited) routedFailures.set(address, outcome);
      } else if (event.type === 'step.routed') {
        // A command's failure that the workflow went on from is a result. One that ended the run is tried again.
        const failure = routedFailures.get(keyOf(event));
        if (failure && !outcomes.has(keyOf(event))) outcomes.set(keyOf(event), failure);
      }
    }
  }
  // What was written in a worktree and never merged is not in the workspace, so it has to be done again.
  for (const [address, { usedWorkspace, request }] of unmerged.size > 0 ? outcomes : []) {
    if ((usedWorkspace || request) && around(address).some((each) => unmerged.has(each))) outcomes.delete(address);
  }
  if (parent) for (const name of (await precedentOf(store, parent)).performed) performed.add(name);
  return precedent;
}
