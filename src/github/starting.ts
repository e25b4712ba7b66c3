import { randomBytes } from 'node:crypto';
import { isFinished } from '../journal/state.ts';
import { HeddleError, messageOf } from '../program/errors.ts';
import type { DriveOptions } from '../project/api.ts';
import { isObject, type JsonObject } from '../schema/json.ts';
import { type Pull, pullsFrom } from '../tools/github/pull-request.ts';
import type { Comment, Issue } from './api.ts';
import type { Command } from './commands.ts';
import { isEdited, wordsAt } from './edits.ts';
import { fetchIssue, isEventOf } from './issue.ts';
import type { Job } from './job.ts';
import { isMachineText, markersIn } from './markers.ts';
import { nameOf } from './names.ts';
import type { Order } from './orders.ts';
import { isBot } from './people.ts';
import type { Thread } from './thread.ts';

/** An issue as one job found it. */
export interface Scene {
  issue: Issue;
  pull?: Pull;
  comments: Comment[];
}

export function refuse(message: string): never {
  throw new HeddleError('RUN-011', message);
}

function inputsFrom(args: string | undefined): JsonObject {
  try {
    const inputs = JSON.parse(args ?? '{}') as JsonObject;
    if (isObject(inputs)) return inputs;
    throw new TypeError('This is no object.');
  } catch (error) {
    return refuse(`--args takes the inputs as a JSON object, such as {"depth": 2}. ${messageOf(error)}`);
  }
}

/** Two signs in the middle of a sentence may be anything, so only a mention that opens a line is answered for. */
export async function runMentioned(
  job: Job,
  { agents, leads }: Command & { kind: 'mention' },
): Promise<string | undefined> {
  const triggers = (await job.definitions()).triggers();
  const [found] = agents.flatMap((agent) =>
    triggers.filter((each) => each.agents.some((name) => name.toLowerCase() === agent)),
  );
  const known = [...new Set(triggers.flatMap((each) => each.agents))].map((agent) => `@@${agent}`);
  return (
    found?.workflow ??
    (leads ? refuse(`No workflow has the trigger @@${agents[0]}. There are: ${known.join(', ')}.`) : undefined)
  );
}

/** `seen` is the issue as the job began, which may have been hours before the order. */
async function wordsFor(job: Job, seen: Issue, order: Order): Promise<Pick<Issue, 'title' | 'body'> | undefined> {
  if (order.id === 0 || isEventOf(job, order.id)) return seen;
  const isScheduled = isBot(seen) && markersIn(job, 0, seen.body).length > 0;
  if (!isScheduled && !(await job.trusts(seen))) return wordsAt(job, seen.number, order.at);
  return Date.parse(seen.updated_at) > Date.parse(order.at) ? seen : fetchIssue(job, seen.number);
}

/** The issue and its trusted people's comments, as they were when the order was given. */
async function taskFor(job: Job, { issue, comments }: Scene, order: Order): Promise<string> {
  const { title, body } =
    (await wordsFor(job, issue, order)) ??
    refuse(
      "The event of that comment was lost, and the issue's author may have changed it since. Read it, and ask again.",
    );
  const parts = [title, (body ?? '').replace(/<!-- heddle:.*?-->/g, '').trim()];
  const wasThere = (comment: Comment): boolean =>
    comment.id <= order.id && (comment.updated_at <= order.at || !isEdited(job, comment));
  for (const comment of comments.filter(wasThere)) {
    if (!isMachineText(comment.body) && (await job.trusts(comment)))
      parts.push(`${comment.user?.login} commented:\n${comment.body}`);
  }
  return parts.filter(Boolean).join('\n\n').replace(/\r\n/g, '\n');
}

/** A run goes on from the work of earlier ones, until their pull request is closed. */
async function branchFor({ job, number, memory }: Thread, { pull }: Scene, order: Order): Promise<string> {
  const own = `heddle/${nameOf(number)}`;
  if (pull && pull.head.ref !== (await job.definitions()).branch) return pull.head.ref;
  // After a change of key, the branch is there and nothing remembers it.
  const last = memory.get('current')?.branch ?? ((await job.clone.tip(own)) && own);
  const pulls = last === undefined ? [] : await pullsFrom(job.forge, last);
  return pulls.length > 0 && pulls.every(({ state }) => state === 'closed') ? `${own}-${order.id}` : (last ?? own);
}

/** A run that is under way gives way to the new one, once that has passed every check. */
export async function startRun(
  thread: Thread,
  scene: Scene,
  order: Order,
  { name, step, args, ...drive }: { name: string; step?: string; args?: string } & DriveOptions,
): Promise<void> {
  const { job, relay, memory } = thread;
  const { root, commit, branch: trunk } = await job.definitions();
  if (!/^\w[\w.@-]*$/.test(name) || /\.(ya?ml|js)$/.test(name)) refuse(`"${name}" is not the name of a workflow.`);
  const [inputs, last] = [inputsFrom(args), await thread.summary()];
  const task = [await taskFor(job, scene, order)];
  const branch = await branchFor(thread, scene, order);
  const tip = await job.clone.tip(branch);
  if (!tip && branch === scene.pull?.head.ref) refuse(`The branch ${branch} of this pull request is gone.`);
  const target = tip && (await job.clone.tip(scene.pull?.base.ref ?? trunk));
  if (tip && target) {
    const from = await job.clone.forkPoint(target, tip);
    task.push(`The change so far is committed on this branch. "git diff ${from}" shows it.`);
  }
  const run = `${nameOf(thread.number)}-${randomBytes(4).toString('hex')}`;
  const reuse = step === undefined ? undefined : last?.run;
  const where = { run, branch, base: tip ?? commit };
  const go = await relay.prepare(root, name, {
    ...drive,
    ...where,
    fresh: true,
    task: task.join('\n\n'),
    inputs,
    step,
    reuse,
    answers: job.answers,
  });
  if (last && !isFinished(last.status)) {
    // The cancel is pushed, and must not take the order with it: a job that died here would never start the new run.
    memory.set('cursor', order.id - 1);
    await relay.project(root).cancel(last.run, { by: order.by });
    memory.set('cursor', order.id);
  }
  const starter = order.by ?? (isBot(scene.issue) ? undefined : scene.issue.user?.login);
  memory.set('current', { run, starter, branch, isAhead: tip !== undefined });
  await go();
}
