import type { RunSummary } from '../journal/views.ts';
import type { DriveOptions } from '../project/api.ts';
import type { Draft } from './memory.ts';
import { standing } from './notices.ts';
import { type Order, ordersAmong } from './orders.ts';
import type { Thread } from './thread.ts';

/** A job costs by the minute, and a longer wait is left to the schedule. */
const LONGEST_WAIT_MS = 10 * 60_000;
/** A repository's jobs share 1,000 requests an hour. */
const LISTEN_MS = 30_000;

export function statusReply({ wake }: Thread, { id }: Order, summary: RunSummary | undefined): Draft {
  const brief = summary && {
    ...summary,
    holds: summary.holds.map((hold) => ({ ...hold, report: undefined, diff: undefined })),
  };
  return { id: `reply.${id}`, body: brief ? standing(brief, {}, wakeRemark(wake)) : 'No run has been started here.' };
}

export function wakeRemark(wake: number | undefined): string | undefined {
  if (wake === undefined || wake <= Date.now()) return undefined;
  return `It goes on by itself after ${new Date(wake).toISOString().slice(0, 16).replace('T', ' ')} UTC.`;
}

/**
 * The job of a later comment waits behind this one, so a cancel or a question has to be heard here. A start that stands
 * before the cancel does not save this run: it either replaces it, or is refused.
 */
async function listen(thread: Thread, since: string | undefined): Promise<void> {
  const { job, memory, relay, outbox } = thread;
  for (const order of await ordersAmong(job, await thread.comments(since), memory.get('cursor') ?? 0)) {
    const [{ kind }, summary] = [order.command, await thread.summary()];
    if (summary?.status !== 'running') return;
    if (kind === 'status') outbox.send([statusReply(thread, order, summary)]);
    if (kind === 'cancel') await relay.project((await job.definitions()).root).cancel(summary.run, { by: order.by });
  }
}

/** Runs `work` with the options that keep a run within this job's time. */
export async function driving<T>(
  thread: Thread,
  order: Order | undefined,
  work: (options: DriveOptions) => Promise<T>,
): Promise<T> {
  const { job, relay, memory } = thread;
  if (order) memory.set('stalls', undefined);
  const overtime = new AbortController();
  const alarm = setTimeout(() => overtime.abort(), job.deadline - Date.now());
  let listening: Promise<void> | undefined;
  const timer = setInterval(() => {
    listening ??= listen(thread, order?.at)
      .catch(() => {})
      .finally(() => (listening = undefined));
  }, LISTEN_MS);
  try {
    return await work({
      signal: AbortSignal.any([job.signal, overtime.signal, relay.lost]),
      fresh: !relay.isPrepared(memory.get('current')?.run ?? ''),
      parking: { waitMs: LONGEST_WAIT_MS, isDue: () => thread.hasProgressed && Date.now() >= job.winding },
    });
  } finally {
    clearTimeout(alarm);
    clearInterval(timer);
    await listening;
  }
}
