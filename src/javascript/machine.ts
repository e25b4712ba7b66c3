import type { Launch, Machine, Slice } from '../engine/javascript/machine.ts';
import { STOPPED } from './faults.ts';
import type { Order } from './interpreter.ts';
import { type Seat, seatHere } from './seat.ts';

async function watched(body: string): Promise<string> {
  return /\basync\b/.test(body) ? (await import('./async-functions.ts')).watchAsyncFunctions(body) : body;
}

/** A script starts in the engine's thread. One that proves too heavy for it starts over in another. */
export async function startScript(written: Launch): Promise<Machine> {
  const launch = { ...written, body: await watched(written.body) };
  const inputs: Omit<Order, 'leftMs'>[] = [];
  const failed = (why: string): Slice => ({ messages: [], ending: { failure: `${launch.file}: ${why}` } });
  let takeSeat = seatHere;
  let at: { seat: Seat; done: number; leftMs: number } | undefined;

  function stop(): void {
    at?.seat.leave();
    at = undefined;
  }

  async function catchUp(): Promise<Slice> {
    const mine = (at ??= { seat: takeSeat(launch), done: 0, leftMs: launch.limits.script_cpu_seconds * 1000 });
    for (const input of inputs.slice(mine.done)) {
      const report = await mine.seat.ask({ ...input, leftMs: mine.leftMs });
      if (at !== mine) break;
      if (typeof report === 'string') {
        if (takeSeat !== seatHere) return failed(report);
        takeSeat = (await import('./thread.ts')).seatInThread;
        if (at !== mine) break;
        stop();
        return catchUp();
      }
      const { slice, busyMs } = report;
      mine.leftMs -= busyMs;
      if (++mine.done === inputs.length) return slice;
      if (slice.ending) return { ...slice, messages: [] };
    }
    return failed(STOPPED);
  }

  return {
    advance(settlements, allowance) {
      inputs.push({ settlements, allowance });
      return catchUp();
    },
    stop,
  };
}
