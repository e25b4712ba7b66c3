// The thread of one script. It ends with its script, so nothing in it is ever freed.
import { readFileSync } from 'node:fs';
import { workerData } from 'node:worker_threads';
import variant from '@jitl/quickjs-wasmfile-release-sync';
import {
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSContext,
  type QuickJSHandle,
  type QuickJSSyncVariant,
} from 'quickjs-emscripten-core';
import type { Launch, Slice } from '../engine/javascript/machine.ts';
import { excess, type Limit, placeIn, SCRIPT } from './faults.ts';
import { GLOBALS } from './globals.ts';
import { Outbox } from './outbox.ts';
import type { Order, Report, Setup } from './thread.ts';

/** The part of it that is used here, as Node's types have none. */
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => object;
  Module: new (bytes: Uint8Array) => object;
};

const PAGES_PER_MB = 16;
/** QuickJS's own stack and data, and the least and the most that its build can address. */
const [OWN_MB, LEAST_MB, MOST_MB] = [6, 16, 2047];
const STACK_BYTES = 1 << 20;

const { port, answered, memoryMb, wasm } = workerData as Setup;
let context: QuickJSContext;
let launch: Launch;
let outbox: Outbox;
let deadline = Infinity;

function report(slice: Slice, busyMs: number): void {
  port.postMessage({ slice, busyMs } satisfies Report);
  Atomics.add(answered, 0, 1);
  Atomics.notify(answered, 0);
  if (slice.ending) process.exit();
}

/** Ends the thread from inside the script's own call, so no `catch` or `finally` of it runs. */
function fail(message: string, stack?: string): never {
  const failure = `${placeIn(launch.file, stack)}: ${message}`;
  return report({ ...outbox.take(), ending: { failure } }, 0) as never;
}

function exceed(limit: Limit): never {
  deadline = Infinity;
  // With no memory left, QuickJS cannot be asked where it is.
  const stack = limit === 'script_memory_mb' ? undefined : context.evalCode('new Error().stack');
  fail(excess(launch.limits, limit), stack && !stack.error ? context.getString(stack.value) : undefined);
}

/** QuickJS's own limit does not count all that it allocates. The system backs only the pages that are used. */
function fixedMemory(): object {
  const pages = Math.ceil(Math.min(MOST_MB, Math.max(LEAST_MB, memoryMb + OWN_MB)) * PAGES_PER_MB);
  const memory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  return Object.assign(memory, { grow: () => exceed('script_memory_mb') });
}

function valueOf(result: ReturnType<QuickJSContext['evalCode']>): QuickJSHandle {
  if (!result.error) return result.value;
  const { name, message, stack } = context.dump(result.error) as Error;
  return fail(`${name}: ${message}`, stack);
}

/** Calls into the script, and lets it go as far as it can. */
function enter(way: QuickJSHandle, value: unknown, ...more: QuickJSHandle[]): void {
  context.newString(JSON.stringify(value)).consume((json) => {
    valueOf(context.callFunction(way, context.undefined, json, ...more)).dispose();
  });
  while (context.runtime.hasPendingJob()) context.runtime.executePendingJobs().dispose();
}

async function serve(): Promise<void> {
  const parts = { wasmModule: new WebAssembly.Module(readFileSync(wasm)), wasmMemory: fixedMemory() };
  const quickjs = await newQuickJSWASMModuleFromVariant(newVariant(variant as unknown as QuickJSSyncVariant, parts));
  const runtime = quickjs.newRuntime({ maxStackSizeBytes: STACK_BYTES });
  runtime.setInterruptHandler(() => performance.now() > deadline && exceed('script_cpu_seconds'));
  context = runtime.newContext();
  const send = context.newFunction('send', (json) => context.newNumber(outbox.put(context.getString(json))));
  const count = context.newFunction('count', (items) => {
    if (context.getNumber(items) > launch.limits.script_items) exceed('script_items');
  });
  const ways = valueOf(context.callFunction(valueOf(context.evalCode(GLOBALS)), context.undefined, send, count));
  const [start, settle] = [context.getProp(ways, 'start'), context.getProp(ways, 'settle')];
  port.on('message', ({ launch: given, settlements, allowance, leftMs }: Order) => {
    const began = performance.now();
    deadline = began + leftMs;
    if (given) {
      [launch, outbox] = [given, new Outbox(given, exceed)];
      const body = `(async function () { 'use strict'; ${launch.body}\n})`;
      enter(start, [allowance, launch.args], valueOf(context.evalCode(body, SCRIPT, { type: 'global' })));
    }
    for (const settlement of settlements) enter(settle, [allowance, settlement]);
    report(outbox.take(), performance.now() - began);
  });
  report({ messages: [] }, 0);
}

// Node makes a rejection the thread's error, which fails the script.
void serve();
