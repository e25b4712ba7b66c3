import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { RunStart } from '../../journal/events.ts';
import { bundlesOf, parcelOf } from '../../store/postgres/agenda.ts';
import type { Parcel } from '../../store/postgres/appending.ts';
import type { Query } from '../../store/postgres/connection.ts';
import type { RunPlace } from '../../workspace/git/snapshot.ts';
import { inRun } from '../../workspace/site.ts';
import { type Capture, captureWorkspace, restoreWorkspace } from '../../workspace/transfer/transfer.ts';
import { removeFolder } from '../../workspace/writers/checkouts.ts';
import { layHistory } from './history.ts';

/** Marks a run's folder as a worker's. It is empty unless the last shift here ended with all of it stored. */
export const MARK = 'worker.json';

interface Left {
  place: number;
  root: string;
  isPrepared: boolean;
}

/** A run's workspace on the worker that drives it. */
export interface Luggage {
  site: RunPlace;
  /** The newest parcel. */
  last: { place: number; capture: Capture };
  /** The config's `setup` has run in it. */
  isPrepared: boolean;
  /** Gives nothing where nothing has changed. */
  pack(): Promise<Parcel | undefined>;
  /** The next shift on this worker may go on in it, ignored files and all, unless another has changed it since. */
  leave(): void;
}

function leftIn(mark: string): Left | undefined {
  try {
    return JSON.parse(readFileSync(mark, 'utf8')) as Left;
  } catch {
    return undefined;
  }
}

export async function unpack(query: Query, folder: Omit<RunPlace, 'root'>, start: RunStart): Promise<Luggage> {
  const { run } = start;
  const mark = inRun(folder, MARK);
  const last = await parcelOf<Capture>(query, run, 'last');
  let left = leftIn(mark);
  if (left?.place !== last.place || !existsSync(left.root)) {
    await removeFolder(dirname(mark));
    const top = inRun(folder, 'worktree');
    await layHistory(query, run, { ...folder, top });
    const root = await restoreWorkspace({ ...folder, top }, last.capture, bundlesOf(query, run, 0, last.place));
    left = { place: last.place, root, isPrepared: false };
  }
  writeFileSync(mark, '', { flush: true });
  const { root } = left;
  const luggage: Luggage = {
    site: { ...folder, root },
    last,
    isPrepared: left.isPrepared,
    async pack() {
      const wanted = { since: luggage.last.capture, keep: start.tree ? [start.tree] : [] };
      // Another branch of the run may remove a file while it is being read.
      const take = (): ReturnType<typeof captureWorkspace> => captureWorkspace(luggage.site, wanted);
      const { capture, bundle } = await take().catch(take).catch(take);
      if (!bundle) return undefined;
      return { place: luggage.last.place + 1, capture: JSON.stringify(capture), bundle };
    },
    leave: () =>
      writeFileSync(mark, JSON.stringify({ place: luggage.last.place, root, isPrepared: luggage.isPrepared })),
  };
  return luggage;
}
