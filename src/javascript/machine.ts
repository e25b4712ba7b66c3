import { alarm } from '../engine/abort.ts';
import type { Launch, Machine, Slice } from '../engine/javascript/machine.ts';
import { excess } from './faults.ts';
import { type Order, type Thread, takeThread } from './thread.ts';

type Input = Pick<Order, 'settlements' | 'allowance'>;

/** The thread stops itself, and says at which line, unless it is stuck in one of QuickJS's own loops. */
const GRACE_MS = 500;

export function startScript(launch: Launch): Machine {
  const { file, limits } = launch;
  const inputs: Input[] = [];
  let thread: Thread | undefined;
  let leftMs = 0;

  async function give(to: Thread, input: Input): Promise<Slice> {
    const answer = to.ask({ ...input, leftMs, launch: input === inputs[0] ? launch : undefined });
    const overrun = (): void => to.stop(excess(limits, 'script_cpu_seconds'));
    const cancel = answer instanceof Promise ? alarm(leftMs + GRACE_MS, overrun) : undefined;
    const report = await answer;
    cancel?.();
    if (typeof report === 'string') return { messages: [], ending: { failure: `${file}: ${report}` } };
    leftMs -= report.busyMs;
    if (report.slice.ending) {
      to.leave();
      thread = undefined;
    }
    return report.slice;
  }

  return {
    async advance(settlements, allowance) {
      const input = { settlements, allowance };
      inputs.push(input);
      if (thread) return give(thread, input);
      const fresh = (thread = takeThread(limits.script_memory_mb));
      leftMs = limits.script_cpu_seconds * 1000;
      await fresh.ready;
      for (const earlier of inputs.slice(0, -1)) {
        const { ending } = await give(fresh, earlier);
        if (ending) return { messages: [], ending };
      }
      return give(fresh, input);
    },
    stop() {
      thread?.stop();
      thread = undefined;
    },
  };
}
