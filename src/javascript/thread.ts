import { Worker } from 'node:worker_threads';
import type { Launch } from '../engine/javascript/machine.ts';
import { breakdown, STOPPED } from './faults.ts';
import type { Order, Report } from './interpreter.ts';
import { BUILT } from './quickjs.ts';
import type { Seat } from './seat.ts';

/** A script's first has its `launch`. One with no `order` says that the script has left, and gets no answer. */
export type Request = { id: number; launch?: Launch; order?: Order };

/** Beyond this many, scripts share them. */
const MOST_THREADS = 16;
/** Far more than QuickJS's own limit takes, so that deep recursion is an error in the script. */
const STACK_MB = 64;

const threads = new Set<Thread>();
let seats = 0;

/** Serves its scripts in turn, and stays for later ones without keeping the process alive. */
class Thread {
  readonly scripts = new Set<number>();
  readonly #worker = new Worker(new URL('script-worker.js', BUILT), {
    env: {},
    execArgv: [],
    resourceLimits: { stackSizeMb: STACK_MB },
  });
  /** The first is under way. */
  #queue: { request: Request; answer: (report: Report | string) => void }[] = [];
  #fault: string | undefined;

  constructor() {
    threads.add(this);
    this.#worker.on('error', (error) => this.#end(breakdown(error)));
    this.#worker.on('exit', () => this.#end(STOPPED));
    this.#worker.on('message', (report: Report | string) => {
      this.#queue.shift()?.answer(report);
      this.#next();
    });
  }

  async ask(request: Request): Promise<Report | string> {
    return this.#fault ?? new Promise((answer) => this.#queue.push({ request, answer }) === 1 && this.#next());
  }

  /** A script that is under way is cut off, unless others live in the thread: then its own limit ends it. */
  drop(id: number): void {
    this.scripts.delete(id);
    if (this.scripts.size === 0 && this.#queue.length > 0) return this.#end(STOPPED);
    for (const { request, answer } of this.#queue) if (request.id === id) answer(STOPPED);
    this.#queue = this.#queue.filter(({ request }, at) => at === 0 || request.id !== id);
    this.#worker.postMessage({ id } satisfies Request);
  }

  #next(): void {
    const [first] = this.#queue;
    if (!first) return this.#worker.unref();
    this.#worker.ref();
    this.#worker.postMessage(first.request);
  }

  #end(why: string): void {
    threads.delete(this);
    this.#fault ??= why;
    for (const { answer } of this.#queue.splice(0)) answer(this.#fault);
    void this.#worker.terminate();
  }
}

/** A seat for a script that computes, where it keeps nothing else waiting. */
export function seatInThread(launch: Launch): Seat {
  const [emptiest] = [...threads].sort((a, b) => a.scripts.size - b.scripts.size);
  const thread = emptiest && (emptiest.scripts.size === 0 || threads.size >= MOST_THREADS) ? emptiest : new Thread();
  const id = seats++;
  let asked = 0;
  thread.scripts.add(id);
  return {
    ask: (order) => thread.ask({ id, order, launch: asked++ === 0 ? launch : undefined }),
    leave: () => thread.drop(id),
  };
}
