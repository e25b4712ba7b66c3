import { isFinished } from '../journal/state.ts';
import type { RunSummary } from '../journal/views.ts';
import { HeddleError } from '../program/errors.ts';
import { ForgeError } from '../tools/github/client.ts';
import { code, inert } from '../tools/github/markdown.ts';
import { ensurePull } from '../tools/github/pull-request.ts';
import { wakeRemark } from './driving.ts';
import { type Delivery, standing } from './notices.ts';
import type { Scene } from './starting.ts';
import type { Thread } from './thread.ts';

/** Pushes the run's commits to its branch. Once it has succeeded, they become the issue's one pull request. */
async function deliver(
  thread: Thread,
  { issue, pull }: Scene,
  { run, workflow, status }: RunSummary,
): Promise<Delivery> {
  const { job, relay, memory } = thread;
  const { branch = '', isAhead } = memory.get('current') ?? {};
  const head = await relay.head(run);
  const isOwn = branch !== pull?.head.ref;
  if (!head && !(isAhead && isOwn && status === 'succeeded')) return {};
  const base = (await job.definitions()).branch;
  const delivery: Delivery = {};
  try {
    if (head) await job.clone.publish(head, branch);
    if (!isOwn) return { link: 'Its changes are pushed to this pull request.' };
    delivery.link = `Its changes are on [${code(branch)}](${job.url}/compare/${encodeURI(`${base}...${branch}`)}).`;
    if (status !== 'succeeded') return delivery;
    const body = `${pull ? 'For' : 'Closes'} #${issue.number}, where each step of ${code(workflow)} has its report.`;
    const { number } = await ensurePull(job.forge, {
      branch,
      commit: head ?? '',
      base,
      title: inert(issue.title),
      body,
    });
    return { link: `Its pull request is #${number}.` };
  } catch (error) {
    const mayPass =
      error instanceof ForgeError ? error.status === undefined : !/remote rejected|conflict/.test(String(error));
    if (!(error instanceof HeddleError) || mayPass) throw error;
    memory.set('isUndelivered', true);
    return { ...delivery, problem: `${error.message}\nOnce that is put right, "/heddle resume" delivers them.` };
  }
}

export function mentioning({ memory }: Thread, body: string): string {
  const starter = memory.get('current')?.starter;
  return starter ? `@${starter} ${body}` : body;
}

/** The one comment that notifies anyone: the starter hears of each new hold, and of the end. */
export async function announce(thread: Thread, scene: Scene): Promise<void> {
  const { memory } = thread;
  const [stop, summary] = [memory.get('stop'), await thread.summary()];
  if (!stop || stop.isAnnounced || !summary) return;
  memory.set('isUndelivered', undefined);
  const delivery = await deliver(thread, scene, summary);
  const holds = summary.holds
    .filter(({ address }) => memory.get(`hold/${address}`)?.comment === undefined)
    .map((hold) => (memory.get(`hold/${hold.address}`)?.isReported ? { ...hold, report: undefined } : hold));
  const needsPerson = holds.length > 0 || isFinished(summary.status);
  const remark = wakeRemark(stop.wake);
  if (needsPerson || remark || stop.askedBy) {
    const body = standing(stop.askedBy ? summary : { ...summary, holds }, delivery, remark);
    const shows = summary.status === 'failed' ? [''] : holds.map(({ address }) => address);
    const id = `${summary.run}.${stop.seq}${stop.askedBy ? `.${stop.askedBy}` : ''}`;
    // Any job would write the same notice under the same id, so it needs no push of its own.
    memory.set(`draft/${id}`, { id, shows, body: needsPerson ? mentioning(thread, body) : body });
  }
  memory.set('stop', { ...stop, isAnnounced: true });
}
