/**
 * Runs inside QuickJS before the script, and defines its globals. It is given the only two ways out, and hands back
 * the ways in. It keeps no limit itself: a script can change every built-in that this code uses.
 */
export const GLOBALS = String.raw`(send, count) => {
  'use strict';
  const { parse, stringify } = JSON;
  const waiting = new Map();
  let calls = 0;
  let allowance;
  let phase = null;

  const show = (value) => {
    try {
      return typeof value === 'object' && !(value instanceof Error) ? stringify(value) : String(value);
    } catch {
      return 'a value that cannot be shown';
    }
  };
  const tell = (type, text, stack) => void send(stringify({ type, text, stack }));
  const call = (message) => new Promise((resolve, reject) => {
    send(stringify(message));
    waiting.set(calls++, { resolve, reject, error: new Error() });
  });
  const each = async (name, items, work) => {
    if (!Array.isArray(items)) throw new TypeError(name + '() takes an array, and was given ' + show(items).slice(0, 80));
    count(items.length);
    return Promise.all(Array.from(items, async (item, index) => {
      try {
        return await work(item, index);
      } catch (error) {
        tell('warning', 'Item ' + index + ' of ' + name + '() is null, as it threw ' + show(error), error?.stack);
        return null;
      }
    }));
  };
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
        send(stringify({ type: 'return', value: await body() }));
      } catch (error) {
        tell('throw', show(error), error?.stack);
      }
    },
    settle(json) {
      const { 0: latest, 1: { id, value, error } } = parse(json);
      allowance = latest;
      const call = waiting.get(id);
      waiting.delete(id);
      if (error) call.reject(Object.assign(call.error, error));
      else call.resolve(value);
    },
  };
}`;
