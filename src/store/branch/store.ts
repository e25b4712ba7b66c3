import type { JournalEntry, RunEvent } from '../../journal/events.ts';
import type { Batch } from '../../journal/records.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Flight, Lease, Store } from '../store.ts';
import type { Change, Contents, StoredRun } from './contents.ts';
import type { Replica } from './replica.ts';

const PAGE_EVENTS = 500;

function refuse(message: string): never {
  throw new HeddleError('STORE-001', message);
}

function appending(run: string, length: number, { entries, ...rest }: Batch): Change {
  const wrong = entries.findIndex(({ event }, at) => event.seq !== length + at + 1);
  if (wrong >= 0)
    refuse(`Event ${entries[wrong]?.event.seq} of the run ${run} is out of turn: ${length + wrong + 1} is next.`);
  // A summary shares its parts with the run's state, which goes on changing.
  return { ...structuredClone(rest), type: 'append', run, entries: entries.map(({ json, hash }) => ({ json, hash })) };
}

/** `creation` is for a run that has no event yet. */
function leaseOf(replica: Replica, run: string, creation?: Change): Lease {
  let isReleased = false;
  const isMine = ({ owners }: Contents): boolean => !isReleased && owners.get(run) === replica.id;
  return {
    append: (batch) =>
      replica.write((contents) => {
        if (!isMine(contents)) refuse(`This process no longer drives the run ${run}.`);
        const stored = contents.runs.get(run);
        return [
          undefined,
          ...(!stored && creation ? [creation] : []),
          appending(run, stored?.entries.length ?? 0, batch),
        ];
      }),
    inbox: async () =>
      [...(await replica.read()).letters].flatMap(([id, { run: to, request }]) =>
        to === run ? [{ id, request }] : [],
      ),
    async release(): Promise<void> {
      if (replica.lost.signal.aborted) return;
      await replica.write((contents) => (isMine(contents) ? [undefined, { type: 'own', run }] : [undefined]));
      isReleased = true;
    },
  };
}

/** The runs that one git branch holds. */
export function branchStore(replica: Replica): Store {
  const isOwned = (run: string): boolean => replica.isAlive(replica.contents.owners.get(run));
  const isFree = ({ runs }: Contents, run: string): boolean => runs.has(run) && !isOwned(run);
  const stored = async (run: string): Promise<StoredRun | undefined> => (await replica.read()).runs.get(run);
  const owning = (run: string): Change => ({ type: 'own', run, owner: replica.id });
  const rivalOf = ({ flights, runs }: Contents, { context, workflow, implementation }: Flight): Flight | undefined =>
    flights
      .filter(
        (other) => other.context === context && other.workflow === workflow && other.implementation !== implementation,
      )
      .find(({ run }) => isOwned(run) || runs.get(run)?.summary?.status === 'held');
  return {
    create: ({ run, project, program }) =>
      replica.write(({ runs }) => {
        if (runs.has(run) || isOwned(run)) refuse(`There is a run ${run} already. Try again.`);
        return [leaseOf(replica, run, { type: 'create', run, project, program }), owning(run)];
      }),
    claim: (run) =>
      replica.write((contents) => (isFree(contents, run) ? [leaseOf(replica, run), owning(run)] : [undefined])),
    owned: (run) => replica.read().then(() => isOwned(run)),
    remove: (run) => replica.write((contents) => (isFree(contents, run) ? [true, { type: 'remove', run }] : [false])),

    find: async (prefix) => [...(await replica.read()).runs.keys()].filter((run) => run.startsWith(prefix)),
    async list(project, { limit, before, statuses } = { limit: Infinity }) {
      const newest = [...(await replica.read()).runs].reverse();
      return newest
        .slice(newest.findIndex(([run]) => run === before) + 1)
        .flatMap(([, run]) => (run.project === project && run.summary) || [])
        .filter(({ status }) => statuses?.includes(status) ?? true)
        .slice(0, limit);
    },
    summary: async (run) => (await stored(run))?.summary,
    snapshot: async (run) => (await stored(run))?.snapshot,
    seal: async (run) => (await stored(run))?.seal,
    async program(run) {
      const found = await stored(run);
      if (!found) throw new HeddleError('RUN-011', `This branch has no run ${run}.`);
      return found.program;
    },
    async *entries(run, afterSeq = 0): AsyncIterable<JournalEntry[]> {
      const entries = (await stored(run))?.entries ?? [];
      for (let from = afterSeq; from < entries.length; ) {
        const page = entries.slice(from, from + PAGE_EVENTS);
        from += page.length;
        yield page.map(({ json, hash }) => ({ event: JSON.parse(json) as RunEvent, hash }));
      }
    },

    post: (run, request) =>
      replica.write(({ lastLetter }) => [lastLetter + 1, { type: 'post', run, id: lastLetter + 1, request }]),
    pending: async (run, id) => (await replica.read()).letters.get(id)?.run === run,

    takeOff: (flight) =>
      replica.write((contents) => {
        const rival = rivalOf(contents, flight);
        return rival ? [rival] : [undefined, { type: 'take-off', flight }];
      }),
    land: (flight) => replica.write(() => [undefined, { type: 'land', flight }]),

    cached: async (key) => (await replica.read()).cache.get(key)?.value,
    cache: (key, value, run) => replica.write(() => [undefined, { type: 'cache', run, key, value }]),

    close: () => replica.close(),
  };
}
