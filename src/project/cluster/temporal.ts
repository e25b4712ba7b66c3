import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClusterSettings } from '../../program/cluster.ts';
import { HeddleError, messageOf } from '../../program/errors.ts';
import { peer } from '../../store/peers.ts';
import type { Context } from '../context.ts';

/** How long a call goes on trying, as over a restart. */
const PATIENCE_MS = 60_000;
const CONNECT_MS = 5000;
const RETRY_MS = 500;

/** What both of the SDK's kinds of connection take. */
export interface Endpoint {
  address: string;
  tls?:
    | boolean
    | { serverRootCACertificate?: Buffer; clientCertPair?: { crt: Buffer; key: Buffer }; serverNameOverride?: string };
  apiKey?: string;
}

/** Only ids go to Temporal, so its history holds nothing of a run. */
export interface Temporal {
  /** Has a worker look at the run. */
  nudge(run: string): Promise<void>;
  /** Has a worker hold the seat, once one has a free slot. */
  seat(run: string, seat: string): Promise<void>;
  close(): void;
}

export function queuesOf({ name }: ClusterSettings): { runs: string; items: string } {
  return { runs: `${name}/runs`, items: `${name}/items` };
}

export function temporalFault({ temporal }: ClusterSettings, error: unknown): HeddleError {
  const said = messageOf(error instanceof Error && error.cause ? error.cause : error);
  const why = said.replace(/[\s.:]*(Resolution note:.*)?$/s, '');
  const fix = 'Check that server, "cluster" in the config and HEDDLE_TEMPORAL_API_KEY.';
  return new HeddleError('STORE-001', `Cannot use Temporal at ${temporal}: ${why}. ${fix}`);
}

/** An API key is sent only over TLS, unless the config says `tls: false`. */
export function endpointOf({ root, env }: Context, { temporal, tls }: ClusterSettings): Endpoint {
  const apiKey = env.HEDDLE_TEMPORAL_API_KEY || undefined;
  if (typeof tls !== 'object') return { address: temporal, tls: tls ?? apiKey !== undefined, apiKey };
  const [ca, crt, key] = [tls.ca, tls.cert, tls.key].map((path) =>
    path === undefined ? undefined : readFileSync(resolve(root, path)),
  );
  const clientCertPair = crt && key && { crt, key };
  return {
    address: temporal,
    tls: { serverRootCACertificate: ca, clientCertPair, serverNameOverride: tls.server_name },
    apiKey,
  };
}

export async function connectTemporal(context: Context, settings: ClusterSettings): Promise<Temporal> {
  const sdk = await peer('@temporalio/client', () => import('@temporalio/client'));
  const { name, namespace } = settings;
  const queues = queuesOf(settings);
  const refuse = (error: unknown): never => {
    throw temporalFault(settings, error);
  };
  const connect = async () => {
    // The SDK's own connecting and retrying end in a timeout that does not say why, such as a certificate's fault.
    const connection = sdk.Connection.lazy({ ...endpointOf(context, settings), interceptors: [] });
    const probe = (): Promise<unknown> => connection.workflowService.describeNamespace({ namespace });
    await connection.withDeadline(Date.now() + CONNECT_MS, probe).catch(async (error: unknown) => {
      await connection.close();
      throw error;
    });
    return connection;
  };
  const connection = await connect().catch(refuse);
  const { workflow } = new sdk.Client({ connection, namespace });
  const leaseMs = settings.lease_seconds * 1000;
  const patiently = async (call: () => Promise<unknown>): Promise<void> => {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(RETRY_MS)) {
      try {
        await connection.withDeadline(deadline, call);
        return;
      } catch (error) {
        if (error instanceof sdk.WorkflowExecutionAlreadyStartedError) return;
        const cause = error instanceof Error && error.cause;
        const isPassing = sdk.isGrpcServiceError(cause) && sdk.isRetryableError(cause);
        if (!isPassing || Date.now() > deadline) refuse(error);
      }
    }
  };
  return {
    nudge: (run) =>
      patiently(() =>
        workflow.signalWithStart('heddleRun', {
          workflowId: `${name}/${run}`,
          taskQueue: queues.runs,
          args: [{ run, leaseMs }],
          signal: 'nudge',
        }),
      ),
    seat: (run, seat) =>
      patiently(() =>
        workflow.start('heddleItem', {
          workflowId: `${name}/${run}/${seat}`,
          taskQueue: queues.runs,
          args: [{ run, seat, leaseMs, taskQueue: queues.items }],
        }),
      ),
    close: () => void connection.close().catch(() => {}),
  };
}

/** Has a worker look at a request that is stored already. */
export async function announce(temporal: Temporal, run: string): Promise<void> {
  await temporal.nudge(run).catch((error: unknown) => {
    const stands = `The request is stored, and the run ${run} goes on once Temporal is back.`;
    throw new HeddleError('STORE-001', `${messageOf(error)} ${stands}`);
  });
}
