import { readFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import variant from '@jitl/quickjs-wasmfile-release-sync';
import {
  type CustomizeVariantOptions,
  newQuickJSWASMModuleFromVariant,
  newVariant,
  type QuickJSSyncVariant,
  type QuickJSWASMModule,
} from 'quickjs-emscripten-core';

type Import = (...values: unknown[]) => unknown;
type Imports = Record<string, Record<string, unknown>>;

/** The part of it that is used here, as Node's types have none. */
declare const WebAssembly: {
  Memory: new (pages: { initial: number; maximum: number }) => { buffer: ArrayBuffer };
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: Imports) => { exports: object };
};

export interface Watcher {
  onMemoryFull(): void;
  /** Called each time that QuickJS has called out. What it throws passes every `catch` and `finally` of the script. */
  onReturn(): void;
  /** Called as it reads the clock, which metered code does every few milliseconds, whatever it is doing. */
  onTick(): void;
}

/** The same folder from the sources and from the bundle. */
export const BUILT = new URL('../../dist/lib/', import.meta.url);

const PAGES_PER_MB = 16;
/** QuickJS's own stack and data, and the least and the most that its build can address. */
const [OWN_MB, LEAST_MB, MOST_MB] = [6, 16, 2047];
/** Of `tm_gmtoff` in C's `struct tm`. */
const ZONE_OFFSET = 36;
/** As arguments, these take more of the stack than any call out of QuickJS does. */
const HEADROOM: undefined[] = Array.from({ length: 8192 });

/** Code for a `light` script compiles fast and is metered, and code for a `heavy` one runs fast. */
export type Load = 'light' | 'heavy';

const modules: Partial<Record<Load, object>> = {};

/**
 * Wraps whatever runs QuickJS, since V8 compiles each of its functions at the first call. V8 would go on to optimise them,
 * which costs ten times as much and keeps the process from ending. Cached bytecode counts only under the usual flags, so
 * they are put back, and `work` should not be the first to use a module.
 */
export function tieredFor<T>(load: Load, work: () => T): T {
  if (load === 'heavy') return work();
  setFlagsFromString('--no-wasm-dynamic-tiering --no-wasm-tier-up');
  try {
    return work();
  } finally {
    setFlagsFromString('--wasm-dynamic-tiering --wasm-tier-up');
  }
}

function compile(load: Load): object {
  const bytes = readFileSync(new URL(load === 'light' ? 'quickjs-metered.wasm' : 'quickjs.wasm', BUILT));
  return tieredFor(load, () => new WebAssembly.Module(bytes));
}

/** The imports' names are minified, so those that are replaced are known by what they do. */
function guarded(original: Import, memory: ArrayBuffer, watcher: Watcher): Import {
  const source = String(original);
  // Every script is in UTC, so that it takes the same path on any machine.
  if (source.includes('.getHours(')) return (_, time) => new DataView(memory).setInt32(Number(time) + ZONE_OFFSET, 0);
  if (source.includes('Date.now(')) {
    return () => {
      watcher.onTick();
      return original();
    };
  }
  const call = source.includes('.grow(') ? () => watcher.onMemoryFull() : original;
  return (...values) => {
    // The library would hand an overflow of Node's stack to the script, as an error that it could catch.
    Reflect.apply(Function.prototype, undefined, HEADROOM);
    const result = call(...values);
    watcher.onReturn();
    return result;
  };
}

/**
 * A QuickJS with a memory of its own, since its own limit does not count all that it allocates. The system backs only
 * the pages that are used. Nothing in it is freed but by dropping it whole.
 */
export function newQuickJS(memoryMb: number, load: Load, watcher: Watcher): Promise<QuickJSWASMModule> {
  const module = (modules[load] ??= compile(load));
  const pages = Math.ceil(Math.min(MOST_MB, Math.max(LEAST_MB, memoryMb + OWN_MB)) * PAGES_PER_MB);
  const wasmMemory = new WebAssembly.Memory({ initial: pages, maximum: pages });
  const instantiateWasm = (imports: Imports, done: (instance: object) => void): object => {
    for (const group of Object.values(imports)) {
      for (const [name, value] of Object.entries(group)) {
        if (typeof value === 'function') group[name] = guarded(value as Import, wasmMemory.buffer, watcher);
      }
    }
    const instance = new WebAssembly.Instance(module, imports);
    done(instance);
    return instance.exports;
  };
  const parts = { wasmMemory, emscriptenModule: { instantiateWasm } } as unknown as CustomizeVariantOptions;
  return newQuickJSWASMModuleFromVariant(newVariant(variant as unknown as QuickJSSyncVariant, parts));
}
