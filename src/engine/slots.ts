/** A number of places, handed out in the order asked. */
export class Pool {
  #free: number;
  readonly #queue = new Set<() => void>();

  constructor(size: number) {
    this.#free = size;
  }

  /** Gives nothing to wait for where a place was free. */
  acquire(): Promise<void> | undefined {
    if (this.#free === 0) return new Promise((admit) => this.#queue.add(admit));
    this.#free -= 1;
    return undefined;
  }

  release(): void {
    const [admit] = this.#queue;
    if (!admit) {
      this.#free += 1;
      return;
    }
    this.#queue.delete(admit);
    admit();
  }
}

/** What a strand has to have while it works. */
export interface Claim {
  /** Gives nothing to wait for once it is had. */
  take(): Promise<void> | undefined;
  give(): void;
}

/** One claim on a pool, which can be given up and taken again. Both are safe to repeat. */
export class Slot implements Claim {
  readonly #pool: Pool;
  #wanted = false;
  #queued: Promise<void> | undefined;

  constructor(pool: Pool) {
    this.#pool = pool;
  }

  take(): Promise<void> | undefined {
    if (!this.#wanted && !this.#queued) {
      this.#queued = this.#pool.acquire()?.then(() => {
        this.#queued = undefined;
        if (!this.#wanted) this.#pool.release();
      });
    }
    this.#wanted = true;
    return this.#queued;
  }

  give(): void {
    if (this.#wanted && !this.#queued) this.#pool.release();
    this.#wanted = false;
  }
}
