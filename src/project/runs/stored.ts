import { link } from '../../journal/chain.ts';
import { JOURNAL_FORMAT, type JournalEntry, type RunStart } from '../../journal/events.ts';
import { apply, initialState } from '../../journal/fold.ts';
import { type RunState, STATE_FORMAT } from '../../journal/state.ts';
import { summarise } from '../../journal/summary.ts';
import type { RunSummary } from '../../journal/views.ts';
import { HeddleError } from '../../program/errors.ts';
import type { JsonObject } from '../../schema/json.ts';
import type { Store } from '../../store/store.ts';

/** The id of the one run that starts with `prefix`. */
export async function runId(store: Store, prefix: string): Promise<string> {
  if (typeof prefix !== 'string')
    throw new HeddleError('RUN-011', 'Give a run by its id, which is the "run" of its summary.');
  const ids = prefix === '' ? [] : await store.find(prefix);
  if (ids.length === 1) return ids[0] as string;
  const problem =
    ids.length === 0
      ? `There is no run "${prefix}". "heddle runs" lists them.`
      : `"${prefix}" is the start of ${ids.length} runs (${ids.slice(0, 5).join(', ')}). Give more of the id.`;
  throw new HeddleError('RUN-011', problem);
}

export async function startOf(store: Store, run: string): Promise<RunStart> {
  for await (const [first] of store.entries(run)) {
    if (first?.event.type === 'run.started') return first.event.start;
  }
  throw new HeddleError('RUN-011', `The run ${run} has been removed.`);
}

/** Its inputs, less those that were defaults. */
export function inputsGivenTo({ inputs, given }: RunStart): JsonObject {
  return Object.fromEntries(Object.entries(inputs).filter(([name]) => given.includes(name)));
}

/** A run must not go on from, and then sign for, an event that the disk has changed. */
function intact({ seq, chains }: RunState, entry: JournalEntry, run: string): JournalEntry {
  const { event, hash } = entry;
  if (event.seq === seq + 1 && hash === link(chains[event.frame]?.head ?? '', JSON.stringify(event))) return entry;
  const fix = 'Restore the run state from a backup, or start a new run.';
  throw new HeddleError('STORE-001', `The journal of the run ${run} is damaged at event ${seq + 1}. ${fix}`);
}

/** The latest snapshot, and the events after it. */
export async function loadState(store: Store, run: string): Promise<RunState> {
  const snapshot = await store.snapshot(run);
  const saved = snapshot && (JSON.parse(snapshot.state) as RunState);
  const state = saved?.format === STATE_FORMAT ? saved : initialState(await startOf(store, run));
  if (state.start.format > JOURNAL_FORMAT) {
    throw new HeddleError('STORE-001', `A newer Heddle started the run ${run}. Upgrade Heddle to go on with it.`);
  }
  for await (const page of store.entries(run, state.seq)) {
    for (const entry of page) apply(state, intact(state, entry, run));
  }
  return state;
}

/** For showing: a run that says `running` while no process has it, before or after it was read, is interrupted. */
export async function observe(store: Store, run: string, load: () => Promise<RunState>): Promise<RunState> {
  const wasOwned = await store.owned(run);
  const state = await load();
  if (state.status === 'running' && !wasOwned && !(await store.owned(run))) state.status = 'interrupted';
  // On a cluster it is between two workers, or waits for a timer.
  else if (state.status === 'interrupted' && wasOwned && (await store.owned(run))) state.status = 'running';
  return state;
}

/** A stored summary is whole at a stop. Between stops, the holds and the cost are in the events. */
export async function summaryOf(store: Store, run: string, known?: RunSummary): Promise<RunSummary> {
  const stored = known ?? (await store.summary(run));
  if (stored && stored.status !== 'running') return stored;
  return summarise(await observe(store, run, () => loadState(store, run)));
}
