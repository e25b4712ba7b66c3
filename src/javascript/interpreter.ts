import type { QuickJSContext, QuickJSHandle, QuickJSRuntime } from 'quickjs-emscripten-core';
import type { Allowance, Launch, Settlement, Slice } from '../engine/javascript/machine.ts';
import { excess, type Limit, placeIn, SCRIPT, STOPPED } from './faults.ts';
import { GLOBALS } from './globals.ts';
import { Outbox } from './outbox.ts';
import { type Load, newQuickJS, tieredFor } from './quickjs.ts';
import { WATCH } from './rejections.ts';
import { endsWithin, PATIENCE, stopwatch } from './timing.ts';

/** `leftMs` is how much longer the script may compute. */
export type Order = { settlements: Settlement[]; allowance: Allowance; leftMs: number };
export type Report = { slice: Slice; busyMs: number };
/** Takes a script as far as it can go. If it is not as light as it was taken for, this throws and is of no more use. */
export type Interpreter = (order: Order) => Report;

const STACK_BYTES = 1 << 20;
/** A script stops itself, and says at which line, unless it is stuck in one of QuickJS's own loops. */
const GRACE_MS = 500;
/** The most that a light script needs: of the processor between two waits, and of memory. */
const [LIGHT_MS, LIGHT_MB] = [300, 16];

/** A context in which the script's globals are defined, and the ways into it. */
function withGlobals(runtime: QuickJSRuntime, out: { send(json: string): void; count(items: number): void }) {
  const context = runtime.newContext();
  const send = context.newFunction('send', (json) => out.send(context.getString(json)));
  const count = context.newFunction('count', (items) => out.count(context.getNumber(items)));
  const ways = context.callFunction(context.evalCode(GLOBALS).unwrap(), context.undefined, send, count).unwrap();
  const way = (name: string): QuickJSHandle => context.getProp(ways, name);
  return { runtime, context, start: way('start'), settle: way('settle'), finish: way('finish'), where: way('where') };
}

export async function openInterpreter(launch: Launch, load: Load): Promise<Interpreter> {
  const { file, limits } = launch;
  const body = `(async function (${WATCH}) { 'use strict'; ${launch.body}\n})`;
  let failure: string | undefined;
  let leftMs = Infinity;
  let busyMs = (): number => 0;
  let isMisjudged = false;
  let hasStarted = false;
  let settled = 0;

  function fail(message: string, stack?: string): never {
    failure ??= `${placeIn(file, stack)}: ${message}`;
    throw new Error(failure);
  }

  /** The failure unwinds QuickJS as soon as it has control again. */
  function exceed(limit: Limit): void {
    leftMs = Infinity;
    // With no memory left, QuickJS cannot be asked where it is.
    const asked = limit === 'script_memory_mb' ? undefined : context.callFunction(where, context.undefined);
    const stack = asked && !asked.error ? context.getString(asked.value) : undefined;
    failure ??= `${placeIn(file, stack)}: ${excess(limits, limit)}`;
  }

  function valueOf(result: ReturnType<QuickJSContext['evalCode']>): QuickJSHandle {
    if (!result.error) return result.value;
    const { name, message, stack } = context.dump(result.error) as Error;
    return fail(`${name}: ${message}`, stack);
  }

  function enter(way: QuickJSHandle, value: unknown, ...more: QuickJSHandle[]): void {
    context.newString(JSON.stringify(value)).consume((json) => {
      valueOf(context.callFunction(way, context.undefined, json, ...more)).dispose();
    });
    while (runtime.hasPendingJob()) runtime.executePendingJobs().dispose();
  }

  function follow({ settlements, allowance }: Order): void {
    if (!hasStarted) {
      enter(start, [allowance, launch.args], valueOf(context.evalCode(body, SCRIPT, { type: 'global' })));
    }
    hasStarted = true;
    for (const settlement of settlements) enter(settle, [allowance, settlement]);
    settled += settlements.length;
    if (settled === outbox.calls) enter(finish, null);
  }

  const memoryMb = Math.min(limits.script_memory_mb, load === 'light' ? LIGHT_MB : Infinity);
  const quickjs = await newQuickJS(memoryMb, load, {
    onMemoryFull() {
      if (memoryMb < limits.script_memory_mb) isMisjudged = true;
      else exceed('script_memory_mb');
    },
    onReturn() {
      if (failure || isMisjudged) throw new Error(STOPPED);
    },
    onTick() {
      // Only at the next tick, as this one may be in the library's own work, which would print the error.
      if (isMisjudged) throw new Error(STOPPED);
      isMisjudged = load === 'light' && busyMs() > LIGHT_MS;
    },
  });
  const outbox = new Outbox(launch, exceed);
  const { runtime, context, start, settle, finish, where } = tieredFor(load, () => {
    const made = quickjs.newRuntime({ maxStackSizeBytes: STACK_BYTES });
    made.setInterruptHandler(() => {
      if (busyMs() > leftMs) exceed('script_cpu_seconds');
    });
    return withGlobals(made, {
      send: (json) => outbox.put(json),
      count(items) {
        if (items > limits.script_items) exceed('script_items');
      },
    });
  });

  return (order) => {
    [leftMs, busyMs] = [order.leftMs, stopwatch()];
    const mostMs = GRACE_MS + PATIENCE * Math.max(0, leftMs);
    try {
      if (load === 'light') tieredFor(load, () => follow(order));
      else if (!endsWithin(mostMs, () => follow(order))) fail(excess(limits, 'script_cpu_seconds'));
    } catch (error) {
      if (!failure) throw error;
    }
    const slice = outbox.take();
    return { slice: failure ? { ...slice, ending: { failure } } : slice, busyMs: busyMs() };
  };
}
