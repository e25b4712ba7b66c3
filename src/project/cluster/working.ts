import { join } from 'node:path';
import type { ClusterSettings } from '../../program/cluster.ts';
import { HeddleError } from '../../program/errors.ts';
import { guarded } from '../../store/faults.ts';
import { prepareHome } from '../../store/home.ts';
import { lock } from '../../store/lock.ts';
import { openBells } from '../../store/postgres/bells.ts';
import { realPath } from '../../workspace/paths.ts';
import { listing } from '../../workspace/sandbox/protected-search.ts';
import { removeFolder } from '../../workspace/writers/checkouts.ts';
import type { ProjectOptions } from '../api.ts';
import { type Context, openContext } from '../context.ts';
import { CHECKOUT, openDesks } from './desks.ts';
import { holdSeat } from './guest.ts';
import { takeShift } from './shift.ts';
import type { Station } from './station.ts';
import { type Endpoint, endpointOf } from './temporal.ts';
import { keepHouse } from './upkeep.ts';

export { peer } from '../../store/peers.ts';

/** What a worker does for Temporal. */
export interface Duties {
  settings: ClusterSettings;
  endpoint: Endpoint;
  home: string;
  shift(run: string, unwanted: AbortSignal): Promise<number | null>;
  seat(run: string, seat: string): Promise<boolean>;
  close(): void;
}

/** Two workers in one folder would write over each other's workspaces. */
async function occupy({ home }: Context): Promise<() => void> {
  const unlock = guarded(home, () => (prepareHome(home), lock(join(home, 'worker.lock'))));
  if (!unlock) throw new HeddleError('RUN-011', `A worker is using ${home}. Give this one a HEDDLE_HOME of its own.`);
  const checkouts = listing(join(home, 'runs')).filter(({ name }) => name.startsWith(CHECKOUT));
  for (const { name } of checkouts) await removeFolder(join(home, 'runs', name));
  return unlock;
}

export async function openDuties(
  options: ProjectOptions,
  more: Pick<Station, 'drain' | 'halt' | 'log'>,
): Promise<Duties> {
  const client = openContext(options, {});
  const cluster = await client.cluster();
  if (!cluster) {
    const fix = 'Add "cluster: {temporal: HOST:PORT, postgres: URL}" to it.';
    throw new HeddleError('RUN-011', `A worker needs a cluster, and .heddle/config.yaml names none. ${fix}`);
  }
  try {
    await cluster.temporal();
    const unlock = await occupy(client);
    const { settings, store, postgres } = cluster;
    const context = { ...openContext(options, { store, key: await cluster.key() }), home: realPath(client.home) };
    const standIn = (run: string, seat: string): void =>
      void holdSeat(station, desks, run, seat, false).catch(() => {});
    const station: Station = { ...more, standIn, context, cluster, bells: openBells(postgres), driving: new Set() };
    const desks = openDesks(station);
    const stopChores = await keepHouse(station);
    return {
      settings,
      endpoint: endpointOf(client, settings),
      home: context.home,
      shift: (run, unwanted) => takeShift(station, run, unwanted),
      seat: (run, seat) => holdSeat(station, desks, run, seat),
      close(): void {
        stopChores();
        station.bells.close();
        client.close();
        unlock();
      },
    };
  } catch (error) {
    client.close();
    throw error;
  }
}
