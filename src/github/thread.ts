import type { RunEvent } from '../journal/events.ts';
import type { RunSummary } from '../journal/views.ts';
import { openRelay, type Relay } from '../project/relay/relay.ts';
import type { Comment } from './api.ts';
import type { Job } from './job.ts';
import { type Draft, type Memory, memoryIn } from './memory.ts';
import { STATE_BRANCHES } from './names.ts';
import { Outbox } from './outbox.ts';
import { reporter } from './reports.ts';

/** After this many jobs in a row that finished no step, a run waits for a person. */
export const MOST_STALLS = 3;

/** One job's time with one issue or pull request. */
export class Thread {
  readonly job: Job;
  readonly number: number;
  readonly relay: Relay;
  readonly memory: Memory;
  readonly outbox = new Outbox(this);
  /** This job has finished a step, so handing the run on is progress. */
  hasProgressed = false;
  readonly #report: ReturnType<typeof reporter>;
  readonly #reported = new Set<string>();
  #unpushed: Draft[] = [];

  constructor(job: Job, number: number) {
    this.job = job;
    this.number = number;
    this.#report = reporter(job);
    this.relay = openRelay(job.clone, `${STATE_BRANCHES}${number}`, {
      onEvents: (events, run) => events.forEach((event) => this.#hear(event, run)),
      onPush: () => {
        const drafts = this.#unpushed.splice(0);
        return () => this.outbox.send(drafts);
      },
    });
    this.memory = memoryIn(this.relay);
  }

  comments(since?: string): Promise<Comment[]> {
    return this.job.forge.all(`/issues/${this.number}/comments`, since ? { since } : {});
  }

  /** It is posted after the next push. */
  draft(draft: Draft): void {
    this.memory.set(`draft/${draft.id}`, draft);
    this.#unpushed.push(draft);
  }

  get hasUnpushed(): boolean {
    return this.#unpushed.length > 0;
  }

  /** The newest run's. */
  async summary(): Promise<RunSummary | undefined> {
    const run = this.memory.get('current')?.run;
    return run === undefined ? undefined : this.relay.project(this.job.clone.root).summary(run);
  }

  /** When the run can go on with no person's help. */
  get wake(): number | undefined {
    const { memory } = this;
    if (!memory.get('current') || (memory.get('stalls') ?? 0) > MOST_STALLS) return undefined;
    return memory.get('stop') ? memory.get('stop')?.wake : 0;
  }

  #hear(event: RunEvent, run: string): void {
    const { memory } = this;
    const body = this.#report(event, run);
    if (body) this.draft({ id: `${run}.${event.seq}`, body });
    if (body && 'address' in event && event.type !== 'effect.started') this.#reported.add(event.address);
    switch (event.type) {
      case 'run.started':
      case 'run.resumed':
        return memory.set('stop', undefined);
      case 'step.finished':
        this.hasProgressed = true;
        this.job.log(`${run}: ${event.address} ${event.outcome.status}`);
        return memory.set('stalls', undefined);
      case 'hold.opened': {
        const { address, key } = event.hold;
        return memory.set(`hold/${address}`, { isReported: key === 'gate' && this.#reported.has(address) });
      }
      case 'hold.released':
        return memory.set(`hold/${event.address}`, undefined);
      case 'run.stopped':
        this.job.log(`${run}: ${event.status}`);
        if (event.status === 'failed') memory.set('hold/', undefined);
        return memory.set('stop', {
          seq: event.seq,
          wake: event.wake ?? (event.status === 'interrupted' ? 0 : undefined),
        });
      default:
    }
  }
}
