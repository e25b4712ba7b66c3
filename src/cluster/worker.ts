import type { Context } from '@temporalio/activity';
import { messageOf } from '../program/errors.ts';
import type { WorkerOptions } from '../project/api.ts';
import { queuesOf, temporalFault } from '../project/cluster/temporal.ts';
import { type Duties, openDuties, peer } from '../project/cluster/working.ts';
import { bundleIn } from './bundle.ts';
import type { Activities } from './workflows.ts';

const WORKER_DEFAULTS = { slots: 8, runs: 16, drainSeconds: 300 };

let hasRuntime = false;

/** The lease in PostgreSQL decides who may work, so an activity that Temporal has given up on goes on. */
function activitiesOf(duties: Duties, current: () => Context, log: (line: string) => void): Activities {
  async function beating<T>(work: (context: Context) => Promise<T>): Promise<T> {
    const context = current();
    const timer = setInterval(() => context.heartbeat(), (duties.settings.lease_seconds * 1000) / 6);
    try {
      return await work(context);
    } catch (error) {
      log(`To be tried again: ${messageOf(error)}`);
      throw error;
    } finally {
      clearInterval(timer);
    }
  }
  return {
    async shift(run) {
      const wake = await beating(({ cancellationSignal }) => duties.shift(run, cancellationSignal));
      return wake === null ? null : Math.max(0, wake - Date.now());
    },
    seat: (run, seat) => beating(() => duties.seat(run, seat)),
  };
}

async function poll(duties: Duties, drain: AbortSignal, options: WorkerOptions): Promise<void> {
  const { slots = WORKER_DEFAULTS.slots, runs = WORKER_DEFAULTS.runs, log = () => {} } = options;
  const { settings } = duties;
  const sdk = await peer('@temporalio/worker', () => import('@temporalio/worker'));
  const { Context } = await peer('@temporalio/activity', () => import('@temporalio/activity'));
  await peer('@temporalio/workflow', () => import('@temporalio/workflow'));
  // Once the runtime is there it keeps the process alive, so what may fail comes first.
  const codePath = await bundleIn(duties.home, sdk.bundleWorkflowCode);
  const logger = new sdk.DefaultLogger('ERROR', ({ message }) => log(`Temporal: ${message}`));
  if (!hasRuntime)
    sdk.Runtime.install({
      logger,
      shutdownSignals: [],
      telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
    });
  hasRuntime = true;
  const connection = await sdk.NativeConnection.connect(duties.endpoint).catch((error: unknown) => {
    throw temporalFault(settings, error);
  });
  const queues = queuesOf(settings);
  const shared = {
    connection,
    namespace: settings.namespace,
    activities: activitiesOf(duties, () => Context.current(), log),
    maxHeartbeatThrottleInterval: (settings.lease_seconds * 1000) / 3,
  };
  // The histories are a few events long, and a cached workflow would wait for its worker after that has died.
  const workflows = { workflowBundle: { codePath }, maxCachedWorkflows: 0, maxConcurrentWorkflowTaskExecutions: 40 };
  const workers = await Promise.all([
    sdk.Worker.create({ ...shared, ...workflows, taskQueue: queues.runs, maxConcurrentActivityTaskExecutions: runs }),
    sdk.Worker.create({ ...shared, taskQueue: queues.items, maxConcurrentActivityTaskExecutions: slots }),
  ]);
  const running = workers.map((worker) => worker.run());
  const stop = (): void => workers.forEach((worker) => worker.getState() === 'RUNNING' && worker.shutdown());
  log(`Ready for ${runs} runs and ${slots} items of ${settings.name}, from ${settings.temporal}.`);
  if (drain.aborted) stop();
  drain.addEventListener('abort', stop);
  try {
    await Promise.all(running);
  } catch (error) {
    stop();
    throw temporalFault(settings, error);
  } finally {
    await Promise.allSettled(running);
    await connection.close();
  }
}

/** Works for the cluster that the project's config names, until `signal`. */
export async function runWorker(options: WorkerOptions = {}): Promise<void> {
  const { signal: drain = new AbortController().signal, drainSeconds = WORKER_DEFAULTS.drainSeconds } = options;
  const { log = () => {} } = options;
  const halt = new AbortController();
  let overtime: NodeJS.Timeout | undefined;
  drain.addEventListener('abort', () => {
    log(`Draining: the steps in flight have ${drainSeconds} s to finish.`);
    overtime = setTimeout(() => halt.abort(), drainSeconds * 1000).unref();
  });
  const duties = await openDuties(options, { drain, halt: halt.signal, log });
  try {
    await poll(duties, drain, options);
  } finally {
    clearTimeout(overtime);
    duties.close();
  }
}
