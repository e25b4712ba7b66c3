import { EXIT } from './invocation.ts';

const EXIT_BY_SIGNAL = { SIGINT: EXIT.interrupted, SIGHUP: 129, SIGTERM: 143 };

/** The first signal asks the work to stop. A second ends the process, which a journal survives. */
export function interruptible(): { signal: AbortSignal; exit: () => number; release: () => void } {
  const controller = new AbortController();
  let exit: number = EXIT.interrupted;
  const listeners = Object.entries(EXIT_BY_SIGNAL).map(([name, code]) => {
    const listener = (): void => {
      if (controller.signal.aborted) process.exit(code);
      exit = code;
      controller.abort();
    };
    process.on(name, listener);
    return { name, listener };
  });
  return {
    signal: controller.signal,
    exit: () => exit,
    release: () => listeners.forEach(({ name, listener }) => process.off(name, listener)),
  };
}
