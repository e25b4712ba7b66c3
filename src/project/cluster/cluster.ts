import type { ClusterSettings } from '../../program/cluster.ts';
import type { SigningKey } from '../../store/key.ts';
import { sharedSeed, standingOf } from '../../store/postgres/agenda.ts';
import { connectPostgres, type Postgres } from '../../store/postgres/connection.ts';
import { type PostgresStore, postgresStore } from '../../store/postgres/store.ts';
import type { Context } from '../context.ts';
import { connectTemporal, type Temporal } from './temporal.ts';

/** One process's connections to a cluster. */
export interface Cluster {
  settings: ClusterSettings;
  leaseMs: number;
  postgres: Postgres;
  /** Its runs belong to the cluster's name, whatever folder they came from. One that waits for a worker is `owned`. */
  store: PostgresStore;
  /** Connects when first needed, so that runs can be read while Temporal is away. */
  temporal(): Promise<Temporal>;
  key(): Promise<SigningKey>;
  /** A worker has the run's lease now. */
  isDriven(run: string): Promise<boolean>;
}

/** Keeps what `open` gave, but not its failure. */
function lazily<T>(open: () => Promise<T>): () => Promise<T> {
  let opened: Promise<T> | undefined;
  return () =>
    (opened ??= open().catch((error: unknown) => {
      opened = undefined;
      throw error;
    }));
}

export async function openCluster(context: Context, settings: ClusterSettings): Promise<Cluster> {
  const { env } = context;
  const leaseMs = settings.lease_seconds * 1000;
  const postgres = await connectPostgres(settings.postgres, env.HEDDLE_POSTGRES_PASSWORD, context.root);
  const plain = postgresStore(postgres, leaseMs);
  let connected: Temporal | undefined;
  return {
    settings,
    leaseMs,
    postgres,
    store: {
      ...plain,
      create: (fresh) => plain.create({ ...fresh, project: settings.name }),
      find: (prefix) => plain.find(prefix, settings.name),
      list: (_, page) => plain.list(settings.name, page),
      owned: async (run) => (await standingOf(postgres.query, run)).isGoing,
      close(): void {
        connected?.close();
        plain.close();
      },
    },
    isDriven: (run) => plain.owned(run),
    temporal: lazily(async () => (connected = await connectTemporal(context, settings))),
    key: lazily(async () => {
      const { secretFrom } = await import('../../store/branch/secret.ts');
      return secretFrom(env.HEDDLE_STATE_KEY || (await sharedSeed(postgres.query))).signing;
    }),
  };
}
