/** The name under which a script's body is given the function that watches a promise. */
export const WATCH = '$heddleWatch';

/**
 * Runs inside QuickJS, and finds the rejections of watched promises that nothing has handled. Both `await` and `then`
 * begin by asking a promise for its constructor, which is how a handled one is known.
 */
export const REJECTIONS = `(() => {
  const Native = globalThis.Promise;
  const { then } = Native.prototype;
  const HANDLED = Symbol();
  const rejections = [];
  let isWatching = false;
  const watch = (promise) => {
    if (Object.getPrototypeOf(promise) !== Native.prototype) return promise;
    isWatching = true;
    try {
      then.call(promise, undefined, (error) => promise[HANDLED] || rejections.push({ promise, error }));
    } finally {
      isWatching = false;
    }
    return promise;
  };
  Object.defineProperty(Native.prototype, 'constructor', {
    get() {
      if (!isWatching && this !== Native.prototype) this[HANDLED] = true;
      return Native;
    },
  });
  Native.prototype.then = function (resolved, rejected) { return watch(then.call(this, resolved, rejected)); };
  const Watched = new Proxy(Native, { construct: (_, values, made) => watch(Reflect.construct(Native, values, made)) });
  for (const name of ['all', 'allSettled', 'any', 'race', 'reject', 'resolve']) {
    const make = Native[name];
    Native[name] = function (value) {
      const promise = make.call(this === Watched ? Native : this, value);
      return promise === value ? promise : watch(promise);
    };
  }
  globalThis.Promise = Watched;
  return { watch, then, unhandled: () => rejections.find(({ promise }) => !promise[HANDLED]) };
})()`;
