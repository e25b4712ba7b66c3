import { randomUUID } from 'node:crypto';
import { HeddleError, messageOf } from '../../program/errors.ts';
import { applyChange, type Change, type Contents, type Entry, noContents } from './contents.ts';
import type { Log } from './log.ts';

/** Nobody can see a process on another machine die, so its leases lapse this long after its last push. */
const LEASE_MS = 4 * 60_000;
const RENEW_MS = LEASE_MS / 4;

/** What a store that was closed still has to push. A store that this process opens next waits for it. */
let farewells: Promise<unknown> = Promise.resolve();

/** More for a push, made after the staged changes were cut off, and so never older than they are. */
type Supplement = () => Promise<{ changes: Change[]; attachment?: Buffer }>;

/**
 * This process's copy of a branch. Each change is pushed as it is made, unless the process has seized the branch:
 * then nobody else may write, and changes are staged until `push`.
 */
export class Replica {
  readonly id = randomUUID();
  readonly contents: Contents = noContents();
  /** Aborts once a push has failed, after which what is staged can never be stored. */
  readonly lost = new AbortController();
  readonly #log: Log<Entry>;
  readonly #maxAgeMs: number;
  #staged: Change[] | undefined;
  #turn: Promise<unknown> = Promise.resolve();
  #fetchedAt = -Infinity;
  #renewal: NodeJS.Timeout | undefined;

  /** `maxAgeMs` is how old a copy may be read. */
  constructor(log: Log<Entry>, maxAgeMs: number) {
    this.#log = log;
    this.#maxAgeMs = maxAgeMs;
  }

  isAlive(process: string | undefined): boolean {
    return process === this.id || (this.contents.processes.get(process ?? '')?.until ?? 0) > Date.now();
  }

  /** Another process has the branch to itself. */
  get isSeized(): boolean {
    return [...this.contents.processes].some(([id, { alone }]) => alone && id !== this.id && this.isAlive(id));
  }

  async read(maxAgeMs = this.#maxAgeMs): Promise<Contents> {
    if (this.#staged || performance.now() - this.#fetchedAt < maxAgeMs) return this.contents;
    await farewells;
    await this.#inTurn(() => this.#fetch());
    return this.contents;
  }

  /** `decide` is asked again whenever another process has written first. */
  async write<T>(decide: (contents: Contents) => [result: T, ...changes: Change[]]): Promise<T> {
    if (this.#staged) {
      const [result, ...changes] = decide(this.contents);
      this.stage(changes);
      return result;
    }
    await this.read();
    return this.#inTurn(async () => {
      for (;;) {
        const [result, ...changes] = decide(this.contents);
        if (changes.length === 0) return result;
        if (this.isSeized)
          throw new HeddleError('STORE-001', 'A job is at work on these runs. Try again when it ends.');
        if (await this.#append({ changes, alone: false })) return this.#applied(changes, result);
        await this.#fetch();
      }
    });
  }

  /** Says whether it has the branch now. It has not if anyone has written since the last read. */
  seize(): Promise<boolean> {
    return this.#inTurn(async () => {
      if (this.isSeized || !(await this.#append({ changes: [], alone: true }))) return false;
      this.#staged = [];
      return true;
    });
  }

  stage(changes: Change[]): void {
    this.lost.signal.throwIfAborted();
    if (!this.#staged) throw new Error('Only a branch that is seized can stage changes');
    this.#staged.push(...changes);
    for (const change of changes) applyChange(this.contents, change, this.#log.digests.length);
  }

  push(supplement?: Supplement): Promise<void> {
    return this.#alone(async () => {
      const staged = this.#staged?.splice(0) ?? [];
      const { changes = [], attachment } = (await supplement?.()) ?? {};
      if (staged.length + changes.length === 0) return true;
      const isTaken = await this.#append({ changes: [...staged, ...changes], alone: true, attachment });
      return isTaken && this.#applied(changes, true);
    });
  }

  /** Pushes what is staged, and frees the branch. `wake` is when it next needs a job. */
  leave(wake: number | undefined): Promise<void> {
    return this.#alone(async () => {
      const isTaken = await this.#append({ changes: this.#staged ?? [], alone: false, until: 0, wake });
      this.#staged = undefined;
      return isTaken;
    });
  }

  /** Frees the branch as it was last pushed, and asks for another job. This copy is of no use afterwards. */
  async giveUp(): Promise<void> {
    this.#staged?.splice(0);
    await this.leave(Date.now());
    this.lost.abort(new HeddleError('STORE-001', 'This job has given the branch up.'));
  }

  /** What is staged is dropped, and the lease on the branch is left to lapse. */
  close(): void {
    clearTimeout(this.#renewal);
    const isMine = ([, owner]: [string, string]): boolean => owner === this.id;
    const mine = (): Change[] => [...this.contents.owners].filter(isMine).map(([run]) => ({ type: 'own', run }));
    const farewell = async (): Promise<void> => {
      while (!this.#staged && mine().length > 0) {
        if (await this.#append({ changes: mine(), alone: false, until: 0 })) this.#applied(mine(), true);
        else await this.#fetch();
      }
    };
    const closed = this.#inTurn(farewell).finally(() => this.#log.close());
    farewells = Promise.allSettled([farewells, closed]);
  }

  #applied<T>(changes: Change[], result: T): T {
    for (const change of changes) applyChange(this.contents, change, this.#log.digests.length - 1);
    return result;
  }

  async #fetch(): Promise<void> {
    let index = this.#log.digests.length;
    for (const { by, until, alone, changes } of await this.#log.fetch()) {
      this.contents.processes.set(by, { until, alone });
      for (const change of changes) applyChange(this.contents, change, index);
      index += 1;
    }
    this.#fetchedAt = performance.now();
  }

  async #append(
    given: Pick<Entry, 'changes' | 'alone'> & { until?: number; attachment?: Buffer; wake?: number },
  ): Promise<boolean> {
    const { changes, alone, until = Date.now() + LEASE_MS, attachment, wake = alone ? until : undefined } = given;
    const isTaken = await this.#log.append({ record: { by: this.id, until, alone, changes }, attachment, wake });
    if (!isTaken) return false;
    clearTimeout(this.#renewal);
    if (until > 0) this.#renewal = setTimeout(() => void this.#renew().catch(() => {}), RENEW_MS).unref();
    return true;
  }

  #renew(): Promise<void> {
    if (this.#staged) return this.#alone(async () => !this.#staged || this.#append({ changes: [], alone: true }));
    return this.write(({ owners }) => {
      const run = [...owners].find(([, owner]) => owner === this.id)?.[0];
      return run === undefined ? [undefined] : [undefined, { type: 'own', run, owner: this.id }];
    });
  }

  #alone(push: () => Promise<boolean>): Promise<void> {
    return this.#inTurn(async () => {
      this.lost.signal.throwIfAborted();
      if (!(await push()))
        throw new HeddleError('STORE-001', "This job's lease has lapsed, and another job has taken over.");
    }).catch((error: unknown) => {
      this.lost.abort(error);
      throw error;
    });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work).catch((error: unknown) => {
      if (!(error instanceof HeddleError) || error.code === 'STORE-001') throw error;
      throw new HeddleError('STORE-001', `The journal's branch cannot be used: ${messageOf(error)}`);
    });
    this.#turn = result.catch(() => {});
    return result;
  }
}
