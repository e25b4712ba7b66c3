import { fileURLToPath } from 'node:url';
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker } from 'node:worker_threads';
import type { Allowance, Launch, Settlement, Slice } from '../engine/javascript/machine.ts';
import { messageOf } from '../program/errors.ts';

/** The first has the `launch`. */
export type Order = { launch?: Launch; settlements: Settlement[]; allowance: Allowance; leftMs: number };
export type Report = { slice: Slice; busyMs: number };
/** `answered` counts the thread's reports. */
export type Setup = { port: MessagePort; answered: Int32Array; memoryMb: number; wasm: string };

/** The same folder from the sources and from the bundle. */
const BUILT = new URL('../../dist/lib/', import.meta.url);
/** Far more than QuickJS's own limit takes, so that deep recursion is an error in the script. */
const STACK_MB = 64;
/** Most answers come sooner. Taken at once, the end of one call and the start of the next share a commit. */
const BLOCKING_MS = 2;

/** QuickJS in a thread of its own, so that a script can keep nothing else waiting. It serves one script. */
export class Thread {
  readonly memoryMb: number;
  /** Resolves, too, if it broke while it started. */
  readonly ready: Promise<unknown>;
  readonly #worker: Worker;
  readonly #port: MessagePort;
  readonly #answered = new Int32Array(new SharedArrayBuffer(4));
  #listener: ((report: Report | string) => void) | undefined;
  #fault: string | undefined;

  constructor(memoryMb: number) {
    const { port1, port2: port } = new MessageChannel();
    const wasm = fileURLToPath(new URL('quickjs.wasm', BUILT));
    this.memoryMb = memoryMb;
    this.#port = port1;
    this.#worker = new Worker(new URL('script-worker.js', BUILT), {
      workerData: { port, answered: this.#answered, memoryMb, wasm } satisfies Setup,
      transferList: [port],
      env: {},
      execArgv: [],
      resourceLimits: { stackSizeMb: STACK_MB },
    });
    this.ready = new Promise((resolve) => (this.#listener = resolve));
    port1.on('message', (report: Report) => this.#listener?.(report));
    this.#worker.on('error', (error) => this.#end(`The script's interpreter broke: ${messageOf(error)}`));
    this.#worker.on('exit', () => this.#end('The script was stopped.'));
    // Whoever waits for it keeps the process alive.
    port1.unref();
    this.#worker.unref();
  }

  /** Gives the report, or why there is none. */
  ask(order: Order): Promise<Report | string> | Report | string {
    if (this.#fault) return this.#fault;
    const before = Atomics.load(this.#answered, 0);
    this.#port.postMessage(order);
    Atomics.wait(this.#answered, 0, before, BLOCKING_MS);
    return this.#waiting() ?? new Promise((resolve) => (this.#listener = resolve));
  }

  /** Ends it at once. Whoever still waits is given its last report, else `why`. */
  stop(why = 'The script was stopped.'): void {
    this.#end(why);
    void this.#worker.terminate();
  }

  /** For one whose script has ended. It ends itself, once it has saved its compiled code for the next. */
  leave(): void {
    this.#worker.ref();
  }

  #waiting(): Report | undefined {
    return receiveMessageOnPort(this.#port)?.message as Report | undefined;
  }

  #end(why: string): void {
    this.#fault ??= why;
    this.#listener?.(this.#waiting() ?? this.#fault);
  }
}

let spare: Thread | undefined;

/** Starts a thread for a script that is about to run, while the rest of the run starts. */
export function warmUp(memoryMb: number): void {
  if (spare?.memoryMb === memoryMb) return;
  spare?.stop();
  spare = new Thread(memoryMb);
}

export function takeThread(memoryMb: number): Thread {
  warmUp(memoryMb);
  const thread = spare as Thread;
  spare = undefined;
  return thread;
}
