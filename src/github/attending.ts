import { setTimeout as sleep } from 'node:timers/promises';
import { HeddleError } from '../program/errors.ts';
import { code } from '../tools/github/markdown.ts';
import type { Pull } from '../tools/github/pull-request.ts';
import { announce, mentioning } from './announcing.ts';
import type { Comment, Issue } from './api.ts';
import { driving } from './driving.ts';
import { issueOfEvent } from './issue.ts';
import type { Job } from './job.ts';
import { digestAt, markersIn } from './markers.ts';
import { DISPATCH, STATE_BRANCHES } from './names.ts';
import { obey } from './obeying.ts';
import { type Order, openOrders } from './orders.ts';
import type { Scene } from './starting.ts';
import { MOST_STALLS, Thread } from './thread.ts';

const WATCH_MS = 2000;

/** Starts another job. It is the one kind of event that the job's own token can cause without a further permission. */
export async function dispatch(job: Job, issue: number): Promise<boolean> {
  const sent = job.forge.post('/dispatches', { event_type: DISPATCH, client_payload: { issue } });
  return sent.then(
    () => true,
    () => false,
  );
}

/** The journal is not older than any that the engine has posted from. */
function isCurrent({ job, number, relay }: Thread, comments: Comment[]): boolean {
  const markers = comments.flatMap(({ body }) => markersIn(job, number, body));
  return markers.every(({ pushes, digest }) => digestAt(relay.digests, pushes) === digest);
}

/** The comments, read after the journal, so that they hold all that was posted by a job that has left. */
async function look(thread: Thread): Promise<Comment[]> {
  const { relay, number } = thread;
  for (let pushes = -1; ; pushes = relay.digests.length) {
    await relay.refresh();
    const comments = await thread.comments();
    if (isCurrent(thread, comments)) return comments;
    if (relay.digests.length > pushes) continue;
    const problem = `The journal on the branch ${STATE_BRANCHES}${number} is refused: it is older than this issue's comments.`;
    throw new HeddleError('STORE-001', `${problem} Restore the branch, or go on in a new issue.`);
  }
}

/** Waits until the job that has the lease shows that it is alive, and says so, or until the lease is free. */
async function isAttended({ relay, job }: Thread): Promise<boolean> {
  for (const pushes = relay.digests.length; relay.isSeized; await relay.refresh()) {
    if (relay.digests.length > pushes || job.event === 'schedule' || job.signal.aborted) return true;
    await sleep(WATCH_MS);
  }
  return false;
}

async function sceneOf(job: Job, issue: Issue, comments: Comment[]): Promise<Scene> {
  const pull = issue.pull_request && (await job.forge.get<Pull>(`/pulls/${issue.number}`));
  if (pull && pull.head.repo?.full_name.toLowerCase() !== job.forge.repository.toLowerCase()) {
    throw new HeddleError(
      'SEC-004',
      `#${issue.number} is from a fork, whose code must not run with this job's secrets. Push it to a branch here.`,
    );
  }
  return { issue, pull, comments };
}

function isDue({ wake }: Thread): boolean {
  return wake !== undefined && wake <= Date.now();
}

async function wakeRun(thread: Thread): Promise<void> {
  const { memory, relay, job } = thread;
  const [{ run = '' } = {}, stalls] = [memory.get('current'), (memory.get('stalls') ?? 0) + 1];
  memory.set('stalls', stalls);
  const giveUp = (why: string): void => {
    memory.set('stalls', MOST_STALLS + 1);
    const body = `${code(run)} is awaiting input: ${why} ${code('/heddle resume')} tries again.`;
    thread.draft({ id: `${run}.stalled.${relay.digests.length}`, body: mentioning(thread, body), shows: [] });
  };
  if (stalls > MOST_STALLS) giveUp(`${MOST_STALLS} jobs in a row have ended without finishing a step.`);
  // Pushed first, so that it counts even if this job dies too.
  await relay.push();
  if (stalls > MOST_STALLS) return;
  const project = relay.project((await job.definitions()).root);
  await driving(thread, undefined, (drive) => project.resume(run, { ...drive, by: 'heddle', keepHolds: true })).catch(
    async (error: unknown) => {
      if (!(error instanceof HeddleError) || error.code === 'STORE-001') throw error;
      giveUp(`${code(error.message)}.`);
      await relay.push();
    },
  );
}

/** Under the lease. It ends after a drive, which may have taken hours, so that the next order is read afresh. */
async function serve(thread: Thread, scene: Scene, orders: Order[]): Promise<void> {
  const { outbox, memory, relay } = thread;
  const settle = async (): Promise<void> => {
    await announce(thread, scene);
    await outbox.drain();
  };
  outbox.learn(scene.comments);
  await settle();
  const stop = memory.get('stop');
  for (const order of orders) if (memory.get('stop') === stop) await obey(thread, scene, order).then(settle);
  if (memory.get('stop') === stop && isDue(thread)) await wakeRun(thread).then(settle);
  await relay.leave(thread.wake);
  thread.job.forget();
}

/** Does all that an issue is waiting for. Each round ends by looking again, so a job that found it busy loses nothing. */
async function rounds(thread: Thread, issue: Issue): Promise<void> {
  const { job, memory, relay, number } = thread;
  for (let hasServed = false; !job.signal.aborted; ) {
    const comments = await look(thread);
    const orders = await openOrders(thread, issue, comments);
    const isOwed = memory.drafts().length > 0 || (memory.get('stop') && !memory.get('stop')?.isAnnounced);
    if (orders.length === 0 && !isOwed && !isDue(thread))
      return hasServed ? undefined : job.log(`#${number}: nothing to do`);
    if (relay.isSeized) {
      if (await isAttended(thread)) return job.log(`#${number}: another job is at work on it`);
    } else if (hasServed && Date.now() >= job.winding) {
      return job.log(`#${number}: left to ${(await dispatch(job, number)) ? 'the next job' : 'the schedule'}`);
    } else {
      const scene = await sceneOf(job, issue, comments);
      if (!(await relay.seize())) continue;
      hasServed = true;
      await serve(thread, scene, orders).catch(async (error: unknown) => {
        await thread.outbox.halt();
        // What is staged may say that an order was dealt with, so it is dropped.
        await relay.giveUp().catch(() => {});
        throw error;
      });
    }
  }
}

export async function attend(job: Job, number: number): Promise<void> {
  const issue = await issueOfEvent(job, number);
  const thread = new Thread(job, number);
  await rounds(thread, issue).finally(() => thread.relay.close());
}
