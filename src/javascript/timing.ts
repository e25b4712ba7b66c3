import { Script } from 'node:vm';

/** On a busy machine a script may wait for the processor until it has taken this many times its limit. */
export const PATIENCE = 3;
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** Only a script has a timeout, and a script reaches nothing but globals. */
const WORK = Symbol.for('heddle.work');
const caller = new Script(`globalThis[Symbol.for('${WORK.description}')]()`);
const globals = globalThis as { [WORK]?: () => void };

function processorMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** Node counts only a whole process's use of the processor. A script has had no more than that, nor than the time passed. */
export function stopwatch(): () => number {
  const [began, used] = [performance.now(), processorMs()];
  return () => {
    const passed = performance.now() - began;
    return Math.max(passed / PATIENCE, Math.min(passed, processorMs() - used));
  };
}

/** Whether `work` ended in time. Only V8 itself can stop WebAssembly that never calls out, and it starts a thread for that. */
export function endsWithin(ms: number, work: () => void): boolean {
  try {
    globals[WORK] = work;
    caller.runInThisContext({ timeout: Math.ceil(Math.min(ms, LONGEST_TIMEOUT_MS)), displayErrors: false });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false;
    throw error;
  } finally {
    globals[WORK] = undefined;
  }
}
