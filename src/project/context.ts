import { resolve } from 'node:path';
import { type Catalog, type CatalogOptions, openCatalog, readCluster } from '../catalog/catalog.ts';
import { findRoot, homeOf } from '../catalog/places.ts';
import type { StandIns } from '../engine/host.ts';
import type { Agent } from '../engine/ports.ts';
import type { Seat } from '../engine/seat.ts';
import type { RunStart } from '../journal/events.ts';
import type { Settings } from '../program/settings.ts';
import type { SigningKey } from '../store/key.ts';
import type { Store } from '../store/store.ts';
import type { FunctionTool, ProjectOptions } from './api.ts';
import type { Cluster } from './cluster/cluster.ts';
import { signatureOf } from './runs/function-tools.ts';

/** What a front end or a test may put in the place of this machine's own. */
export interface Parts {
  store?: Store;
  agent?: Agent;
  key?: SigningKey;
  /** Brings a stored run's workspace to this machine before it goes on, and puts the paths here into `start`. */
  settle?: (start: RunStart) => Promise<void>;
}

/** What every operation of one open project shares. */
export interface Context extends Pick<Parts, 'key' | 'settle'> {
  root: string;
  home: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  tools: Record<string, FunctionTool>;
  agent?: Agent;
  /** Its runs are tests, each in a copy of the workspace. */
  standIns?: StandIns;
  /** On a worker: a seat for one item of the run that it drives. */
  seat?: () => Seat;
  /** The cluster that the config names, unless this process drives runs in a store of its caller's. */
  cluster(): Promise<Cluster | undefined>;
  /** Opened when first needed, so that checking a file creates no state. */
  store(): Promise<Store>;
  close(): void;
}

export function openContext(options: ProjectOptions, parts: Parts): Context {
  const { env = process.env, tools = {} } = options;
  const cwd = resolve(options.cwd ?? '.');
  const home = homeOf(env);
  const root = findRoot(cwd);
  let { store } = parts;
  let joined: Promise<Cluster | undefined> | undefined;
  async function join(): Promise<Cluster | undefined> {
    const settings = parts.store ? undefined : readCluster(root);
    const cluster = settings && (await (await import('./cluster/cluster.ts')).openCluster(context, settings));
    store ??= cluster?.store;
    return cluster;
  }
  const context: Context = {
    root,
    home,
    cwd,
    env,
    tools,
    agent: parts.agent,
    key: parts.key,
    settle: parts.settle,
    cluster: () =>
      (joined ??= join().catch((error: unknown) => {
        joined = undefined;
        throw error;
      })),
    async store(): Promise<Store> {
      if (!store) await context.cluster();
      if (store) return store;
      const { openStore } = await import('../store/sqlite.ts');
      store ??= openStore(home);
      return store;
    },
    close(): void {
      store?.close();
      store = undefined;
      joined = undefined;
    },
  };
  return context;
}

export function catalogOptions({ root, home, cwd, env, tools }: Context): CatalogOptions {
  return { root, home, cwd, env, tools: Object.entries(tools).map(([name, tool]) => signatureOf(name, tool)) };
}

/** The project's files as they are now, under the config or the settings that a run is pinned to. */
export function catalogOf(context: Context, settings?: Settings): Catalog {
  return openCatalog({ ...catalogOptions(context), settings });
}
