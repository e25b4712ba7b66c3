import { REJECTIONS } from './rejections.ts';

/**
 * Runs inside QuickJS before the script, and defines its globals. It is given the only two ways out, and hands back
 * the ways in. It keeps no limit itself: a script can change every built-in that this code uses.
 */
export const GLOBALS = String.raw`(send, count) => {
  'use strict';
  const { parse, stringify } = JSON;
  const { Error, Promise } = globalThis;
  const { watch, then, unhandled } = ${REJECTIONS};
  const waiting = new Map();
  let calls = 0;
  let allowance;
  let phase = null;
  let returned;

  const show = (value) => {
    try {
      return typeof value === 'object' && !(value instanceof Error) ? stringify(value) : String(value);
    } catch {
      return 'a value that cannot be shown';
    }
  };
  const tell = (type, text, stack) => void send(stringify({ type, text, stack }));
  const call = (message) => {
    const call = Promise.withResolvers();
    try {
      send(stringify(message));
      call.error = new Error();
      waiting.set(calls++, call);
    } catch (error) {
      refuse(call, error);
    }
    return call.promise;
  };
  const refuse = ({ promise, reject }, error) => {
    watch(promise);
    reject(error);
  };
  // Promise.all, for promises that never reject and so need no watching.
  const all = (promises) => new Promise((resolve) => {
    let left = promises.length;
    if (left === 0) resolve(promises);
    promises.forEach((promise, index) => then.call(promise, (value) => {
      promises[index] = value;
      if (--left === 0) resolve(promises);
    }));
  });
  const each = (name, items, work) => watch((async () => {
    if (!Array.isArray(items)) throw new TypeError(name + '() takes an array, and was given ' + show(items).slice(0, 80));
    count(items.length);
    return all(Array.from(items, async (item, index) => {
      try {
        return await work(item, index);
      } catch (error) {
        tell('warning', 'Item ' + index + ' of ' + name + '() is null, as it threw ' + show(error), error?.stack);
        return null;
      }
    }));
  })());
  const log = (...values) => tell('log', values.map(show).join(' '));

  Object.assign(globalThis, {
    agent: (prompt = null, options = null) => call({ type: 'agent', prompt, options, phase: options?.phase ?? phase }),
    workflow: (name = null, args = null) => call({ type: 'workflow', name, args, phase }),
    parallel: (thunks) => each('parallel', thunks, (thunk) => (typeof thunk === 'function' ? thunk() : thunk)),
    pipeline: (items, ...stages) => each('pipeline', items, async (item, index) => {
      let value = item;
      for (const stage of stages) value = await stage(value, item, index);
      return value;
    }),
    phase(title) {
      phase = show(title);
      tell('phase', phase);
    },
    log,
    console: { log, info: log, warn: log, error: log, debug: log },
    budget: Object.freeze({
      get total() { return allowance.total; },
      spent: () => allowance.spent,
      remaining: () => Math.max(0, (allowance.total ?? Infinity) - allowance.spent),
    }),
  });

  const absent = (what) => () => {
    throw new Error('A script has no ' + what + ', so that it can be resumed. Pass the value in args');
  };
  const clock = absent('clock');
  Math.random = absent('randomness');
  Date.now = clock;
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    apply: clock,
    construct: (target, values, made) => (values.length > 0 ? Reflect.construct(target, values, made) : clock()),
  });

  return {
    async start(json, body) {
      ({ 0: allowance, 1: globalThis.args } = parse(json));
      try {
        returned = stringify({ type: 'return', value: await body(watch) });
      } catch (error) {
        tell('throw', show(error), error?.stack);
      }
    },
    settle(json) {
      const { 0: latest, 1: { id, value, error } } = parse(json);
      allowance = latest;
      const call = waiting.get(id);
      waiting.delete(id);
      if (error) refuse(call, Object.assign(call.error, error));
      else call.resolve(value);
    },
    where: () => new Error().stack,
    // Called whenever the script has had the answer to every call.
    finish() {
      const lost = unhandled();
      if (lost) tell('throw', 'Nothing awaited or caught ' + show(lost.error), lost.error?.stack);
      else if (returned) send(returned);
    },
  };
}`;
