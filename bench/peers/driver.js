// What each driver shares. A driver is started as `node NAME.js WORKLOAD SIZE FOLDER`, and prints one line of JSON.
// `hold` runs SIZE steps up to a gate, and `approve`, in a new process, passes that gate and runs one more.
const { writeSync } = process.getBuiltinModule('node:fs');

export const [workload, , folder] = process.argv.slice(2);
export const size = Number(process.argv[3]);
export const indexes = Array.from({ length: size }, (_, index) => index);
export const isGated = workload === 'hold' || workload === 'approve';

const PAYLOAD_BYTES = 20_000;
// Loaded before the clock starts, and only where it is needed, since a cold run would pay for it.
const random = workload === 'payload' && process.getBuiltinModule('node:crypto').randomBytes;
let done = 0;

/** The body of every step, on every engine. */
export function work() {
  done += 1;
  return random ? random((PAYLOAD_BYTES * 3) / 4).toString('base64') : done;
}

/** Times `run`, which gives true or the run's id if it went as it should, and makes sure that each step ran once. */
export async function measure(run, cleanUp) {
  const start = performance.now();
  const succeeded = await run();
  const ms = performance.now() - start;
  const expected = workload === 'approve' ? 1 : size;
  if (!succeeded || done !== expected) throw new Error(`${done} of ${expected} steps ran. Success: ${succeeded}`);
  await cleanUp?.();
  writeSync(1, `${JSON.stringify({ ms, peakMb: process.resourceUsage().maxRSS / 1024, run: succeeded })}\n`);
  process.exit(0);
}

/** For engines whose workflows are code: `step(name)` is one step, and `call(name)` a call three workflows deep. */
export async function procedure({ step, call, gate }) {
  if (workload === 'fan-out') await Promise.all(indexes.map((index) => step(`s${index}`)));
  else for (const index of indexes) await (workload === 'nested' ? call : step)(`s${index}`);
  if (isGated) {
    await gate();
    await step('last');
  }
  return true;
}
