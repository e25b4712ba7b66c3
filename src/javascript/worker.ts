// A thread for scripts that compute. It is given one order at a time.
import { parentPort } from 'node:worker_threads';
import { breakdown, STOPPED } from './faults.ts';
import { type Interpreter, openInterpreter } from './interpreter.ts';
import type { Request } from './thread.ts';

const interpreters = new Map<number, Promise<Interpreter>>();

async function serve({ id, launch, order }: Request): Promise<void> {
  if (!order) return void interpreters.delete(id);
  try {
    if (launch) interpreters.set(id, openInterpreter(launch, 'heavy'));
    parentPort?.postMessage((await interpreters.get(id))?.(order) ?? STOPPED);
  } catch (error) {
    parentPort?.postMessage(breakdown(error));
  }
}

parentPort?.on('message', (request: Request) => void serve(request));
