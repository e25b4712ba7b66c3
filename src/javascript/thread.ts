import { fileURLToPath } from 'node:url';
import { Worker } from 'node:worker_threads';
import { alarm } from '../engine/abort.ts';
import type { Allowance, Launch, Machine, Settlement, Slice } from '../engine/javascript/machine.ts';
import { messageOf } from '../program/errors.ts';
import { pastLimit } from './faults.ts';

export type Order = { settlements: Settlement[]; allowance: Allowance; leftMs: number };
export type Report = { slice: Slice; busyMs: number };

/** The same folder from the sources and from the bundle. */
const BUILT = new URL('../../dist/lib/', import.meta.url);
/** The thread stops itself, and says at which line, unless it is stuck in one of QuickJS's own loops. */
const GRACE_MS = 500;
/** Far more than QuickJS's own limit takes, so that deep recursion is an error in the script. */
const STACK_MB = 64;

/** Starts a script in a thread of its own, so that it can keep nothing else waiting. */
export function startScript(launch: Launch): Machine {
  const worker = new Worker(new URL('script-worker.js', BUILT), {
    workerData: { launch, wasm: fileURLToPath(new URL('quickjs.wasm', BUILT)) },
    env: {},
    execArgv: [],
    resourceLimits: { stackSizeMb: STACK_MB },
  });
  let leftMs = launch.limits.script_cpu_seconds * 1000;
  let last: Slice | undefined;
  let isLeaving = false;
  let listener: ((slice: Slice) => void) | undefined;
  const end = (failure: string): void => {
    last ??= { messages: [], ending: { failure } };
    listener?.(last);
  };
  const ready = new Promise((resolve) => (listener = resolve));
  worker.on('message', (report: Report | 'ready') => {
    if (report === 'ready') return listener?.({ messages: [] });
    leftMs -= report.busyMs;
    isLeaving = report.slice.ending !== undefined;
    if (isLeaving) last ??= report.slice;
    listener?.(report.slice);
  });
  worker.on('error', (error) => end(`${launch.file}: The script broke its interpreter: ${messageOf(error)}`));
  worker.on('exit', () => end(`${launch.file}: The script was stopped.`));

  return {
    async advance(settlements, allowance) {
      await ready;
      if (last) return last;
      let answered = false;
      const slice = new Promise<Slice>((resolve) => (listener = resolve));
      worker.postMessage({ settlements, allowance, leftMs } satisfies Order);
      // If it was this thread that was busy, the answer is waiting, and is read before the immediate.
      const cancel = alarm(leftMs + GRACE_MS, () =>
        setImmediate(() => answered || end(pastLimit(launch, 'script_cpu_seconds'))),
      );
      return slice.finally(() => {
        answered = true;
        cancel();
      });
    },
    stop: () => void (isLeaving || worker.terminate()),
  };
}
