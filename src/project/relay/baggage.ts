import type { RunStart } from '../../journal/events.ts';
import type { Change, Entry } from '../../store/branch/contents.ts';
import type { Log } from '../../store/branch/log.ts';
import type { Replica } from '../../store/branch/replica.ts';
import { inRun } from '../../workspace/site.ts';
import { type Capture, captureWorkspace, restoreWorkspace } from '../../workspace/transfer/transfer.ts';
import type { Clone } from './clone.ts';

interface Packed {
  /** The commit that the run started from. */
  base: string;
  capture?: Capture;
}

/** Carries each run's workspace on its branch, and gives it a worktree on the machine that drives it. */
export class Baggage {
  readonly #clone: Clone;
  readonly #replica: Replica;
  readonly #log: Log<Entry>;
  /** The runs that have a worktree here, which is as `capture` or newer. */
  readonly #here = new Map<string, Packed & { root: string; start?: RunStart }>();

  constructor(clone: Clone, replica: Replica, log: Log<Entry>) {
    this.#clone = clone;
    this.#replica = replica;
    this.#log = log;
  }

  packed(run: string): Packed {
    return this.#replica.contents.notes.get(`workspace/${run}`) as Packed;
  }

  /** Another process has not moved the run on since it was here. */
  isHere(run: string): boolean {
    return this.#here.has(run) && this.#here.get(run)?.capture?.commit === this.packed(run)?.capture?.commit;
  }

  /** Gives the run's workspace. A new run has only a `base`. */
  async unpack(run: string, start?: RunStart, { base, capture }: Packed = this.packed(run)): Promise<string> {
    const { home, env } = this.#clone;
    let root = this.isHere(run) ? this.#here.get(run)?.root : undefined;
    if (root === undefined) {
      const top = inRun({ home, run }, 'worktree');
      root = await this.#clone.checkOut(base, top);
      if (capture) root = await restoreWorkspace({ top, home, env, run }, capture, this.#bundles(run));
    }
    this.#here.set(run, { base, capture, root, start });
    return root;
  }

  async pack(run: string): Promise<{ changes: Change[]; attachment?: Buffer }> {
    const here = this.#here.get(run);
    if (!here) throw new Error(`The run ${run} has no workspace here`);
    const { root, base, capture: since, start } = here;
    const { home, env } = this.#clone;
    const keep = start?.tree ? [start.tree] : [];
    const { capture, bundle } = await captureWorkspace({ root, home, env, run }, { since, base, keep });
    if (!bundle) return { changes: [] };
    here.capture = capture;
    const note: Change = { type: 'note', key: `workspace/${run}`, value: { base, capture } };
    return { changes: [note, { type: 'attach', run }], attachment: bundle };
  }

  async *#bundles(run: string): AsyncIterable<Buffer> {
    for (const index of this.#replica.contents.runs.get(run)?.attachments ?? []) yield this.#log.attachment(index);
  }
}
