import { ForgeError } from '../tools/github/client.ts';
import { inert, LONGEST_COMMENT } from '../tools/github/markdown.ts';
import type { Comment } from './api.ts';
import { markerFor, markersIn } from './markers.ts';
import type { Draft } from './memory.ts';
import { nameOf } from './names.ts';
import type { Thread } from './thread.ts';

/** With more than this waiting, as in a wide fan-out, several share a comment, since GitHub takes 500 an hour. */
const LONGEST_QUEUE = 20;
const MARKER_CHARACTERS = 150;

/** Posts each draft once, in order, while the run goes on. A draft stays in the journal until it is posted. */
export class Outbox {
  readonly #thread: Thread;
  readonly #queue = new Map<string, Draft>();
  /** The comment that each posted draft became. */
  readonly #posted = new Map<string, number>();
  #sending: Promise<void> = Promise.resolve();
  /** The last try failed, and may have arrived all the same. */
  #isUnsure = false;

  constructor(thread: Thread) {
    this.#thread = thread;
  }

  learn(comments: Comment[]): void {
    const { job, number } = this.#thread;
    for (const { id: comment, body } of comments) {
      for (const { id } of markersIn(job, number, body)) if (!this.#posted.has(id)) this.#posted.set(id, comment);
    }
  }

  /** For drafts whose cause has been pushed. A failure leaves them for the next try. */
  send(drafts: Draft[]): void {
    for (const draft of drafts) this.#queue.set(draft.id, draft);
    this.#sending = this.#sending.then(() => this.#empty()).catch(() => {});
  }

  /** Posts all that the journal has, or throws. */
  async drain(): Promise<void> {
    this.send(this.#thread.memory.drafts());
    await this.#sending;
    await this.#empty();
  }

  /** Gives up what is waiting, and resolves once nothing is on its way. */
  halt(): Promise<void> {
    this.#queue.clear();
    return this.#sending;
  }

  async #empty(): Promise<void> {
    const { memory } = this.#thread;
    if (this.#isUnsure) this.learn(await this.#thread.comments());
    while (this.#queue.size > 0) {
      const drafts = this.#next();
      if (!this.#posted.has(drafts[0]?.id ?? '')) await this.#post(drafts);
      for (const { id, shows = [] } of drafts) {
        this.#queue.delete(id);
        memory.set(`draft/${id}`, undefined);
        for (const address of shows) memory.set(`hold/${address}`, { comment: this.#posted.get(id) });
      }
    }
  }

  #next(): Draft[] {
    const drafts: Draft[] = [];
    let room = this.#queue.size > LONGEST_QUEUE ? LONGEST_COMMENT / 2 : 0;
    for (const draft of this.#queue.values()) {
      const standsAlone = draft.shows !== undefined || this.#posted.has(draft.id);
      room -= draft.body.length + MARKER_CHARACTERS;
      if (drafts.length === 0 && standsAlone) return [draft];
      if (drafts.length > 0 && (standsAlone || room < 0)) break;
      drafts.push(draft);
    }
    return drafts;
  }

  async #post(drafts: Draft[]): Promise<void> {
    const { job, number, relay } = this.#thread;
    const find = async (): Promise<{ id: number } | undefined> => {
      this.learn(await this.#thread.comments());
      const id = this.#posted.get(drafts[0]?.id ?? '');
      return id === undefined ? undefined : { id };
    };
    const markers = drafts.map(({ id }) => markerFor(job, number, id, relay.digests));
    const text = drafts.map(({ body }) => body).join('\n\n');
    const post = (said: string): Promise<{ id: number }> =>
      job.forge.post(`/issues/${number}/comments`, { body: `${markers.join('\n')}\n${said}` }, find);
    this.#isUnsure = true;
    const comment = await post(drafts.length > 1 ? inert(text) : text).catch((error: unknown) => {
      // One text that GitHub will never take must not stop all that follows it.
      if (!(error instanceof ForgeError) || (error.status !== 400 && error.status !== 422)) throw error;
      return post(`GitHub refused a comment here. \`heddle show ${nameOf(number)}\` has what it said.`);
    });
    this.#isUnsure = false;
    for (const { id } of drafts) this.#posted.set(id, comment.id);
  }
}
