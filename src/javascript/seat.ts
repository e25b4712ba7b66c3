import type { Launch } from '../engine/javascript/machine.ts';
import { breakdown, STOPPED } from './faults.ts';
import { type Interpreter, type Order, openInterpreter, type Report } from './interpreter.ts';

/** Where one script runs. */
export interface Seat {
  /** Gives the report, or why there is none, after which the seat is of no more use. */
  ask(order: Order): Promise<Report | string>;
  leave(): void;
}

/** Once scripts have had this much between them, timers, signals and replies go first. */
const SHARE_MS = 10;

/** The last script that did not fit, so that a fan-out over it tries once. */
let tooHeavy: string | undefined;
let usedMs = 0;
let turn: Promise<void> | undefined;

function charge(ms: number): void {
  usedMs += ms;
  turn ??= new Promise((resolve) =>
    setImmediate(() => {
      [usedMs, turn] = [0, undefined];
      resolve();
    }),
  );
}

/** A seat in the engine's own thread. Most scripts only pass words along, which takes less than a thread takes to start. */
export function seatHere(launch: Launch): Seat {
  let interpreter: Interpreter | undefined;
  let hasLeft = false;
  return {
    async ask(order) {
      // oxlint-disable-next-line no-unmodified-loop-condition
      while (usedMs > SHARE_MS) await turn;
      if (hasLeft || (!interpreter && launch.body === tooHeavy)) return STOPPED;
      // Counted ahead, or every script of a fan-out would start before any was charged.
      if (!interpreter) charge(SHARE_MS / 2);
      let began = performance.now();
      try {
        interpreter ??= await openInterpreter(launch, 'light');
        began = performance.now();
        return interpreter(order);
      } catch (error) {
        tooHeavy = launch.body;
        return breakdown(error);
      } finally {
        charge(performance.now() - began);
      }
    },
    leave() {
      hasLeft = true;
    },
  };
}
