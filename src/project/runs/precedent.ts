import type { Precedent } from '../../engine/host.ts';
import { addressesAbove } from '../../journal/addresses.ts';
import type { RunEvent, RunStart, StepOutcome } from '../../journal/events.ts';
import { WORKTREE } from '../../journal/fold-steps.ts';
import type { Store } from '../../store/store.ts';

type Fork = NonNullable<RunStart['fork']>;

function atOrAbove(address: string): string[] {
  return [...addressesAbove(address), address];
}

/** Reads the events of a run for what a fork of it may take over. */
class PrecedentReader {
  /** The run that this one was itself a fork of. */
  parent: Fork | undefined;
  readonly #precedent: Precedent = { outcomes: new Map(), finished: new Map(), performed: new Set() };
  readonly #from: string | undefined;
  readonly #identities = new Map<string, string>();
  readonly #inFlight = new Set<string>();
  readonly #failedCommands = new Map<string, StepOutcome>();
  /** The writers whose worktrees were never merged. */
  readonly #unmerged = new Set<string>();
  /** Once `from` has started, the items and branches that were at work beside it. */
  #beside: Set<string> | undefined;

  constructor(from: string | undefined) {
    this.#from = from;
  }

  see(event: RunEvent): void {
    const precedent = this.#precedent;
    if (event.type === 'run.started') this.parent = event.start.fork;
    else if (event.type === 'run.resumed') precedent.tree = undefined;
    else if (event.type === 'run.stopped') precedent.tree = event.tree;
    else if (event.type === 'step.started') this.#started(event.address, event.identity);
    else if (event.type === 'step.finished') this.#finished(event.address, event.outcome, event.seq);
    else if (event.type === 'step.routed') this.#routed(this.#keyOf(event.address));
    else if (event.type === 'effect.started') precedent.performed.add(this.#keyOf(event.address));
    else if (event.type === 'effect.finished' && event.key === WORKTREE) this.#unmerged.add(this.#keyOf(event.address));
  }

  /** What was written in a worktree and never merged is not in the workspace, so it has to be done again. */
  result(): Precedent {
    const { outcomes } = this.#precedent;
    for (const [key, { usedWorkspace, request }] of this.#unmerged.size > 0 ? outcomes : []) {
      if ((usedWorkspace || request) && atOrAbove(key).some((each) => this.#unmerged.has(each))) outcomes.delete(key);
    }
    return this.#precedent;
  }

  #keyOf(address: string): string {
    return this.#identities.get(address) ?? address;
  }

  #started(address: string, identity: string | undefined): void {
    this.#inFlight.add(address);
    if (identity) this.#identities.set(address, identity);
    if (address !== this.#from) return;
    const own = atOrAbove(address);
    this.#beside ??= new Set([...this.#inFlight].filter((other) => !own.includes(other)));
  }

  #finished(address: string, outcome: StepOutcome, seq: number): void {
    const { outcomes, finished, performed } = this.#precedent;
    const key = this.#keyOf(address);
    const beside = this.#beside;
    this.#inFlight.delete(address);
    if (outcome.merged) this.#unmerged.delete(key);
    // A step that was renamed or moved is known by its fingerprint.
    if (outcome.fingerprint) performed.add(outcome.fingerprint);
    if (beside && !atOrAbove(address).some((each) => beside.has(each))) return;
    if (this.#identities.has(address) && !outcome.error) finished.set(key, seq);
    if (!outcome.fingerprint) return;
    if (outcome.status === 'succeeded') outcomes.set(key, outcome);
    else if (outcome.exited) this.#failedCommands.set(key, outcome);
  }

  /** A command's failure that the workflow went on from is a result. One that ended the run is tried again. */
  #routed(key: string): void {
    const { outcomes } = this.#precedent;
    const failure = this.#failedCommands.get(key);
    if (failure && !outcomes.has(key)) outcomes.set(key, failure);
  }
}

/** What a fork may take over. There is nothing once the run that it was made from has been removed. */
export async function precedentOf(store: Store, { run, from }: Fork): Promise<Precedent> {
  const reader = new PrecedentReader(from);
  for await (const page of store.entries(run)) for (const { event } of page) reader.see(event);
  const precedent = reader.result();
  const earlier = reader.parent && (await precedentOf(store, reader.parent));
  for (const name of earlier?.performed ?? []) precedent.performed.add(name);
  return precedent;
}
