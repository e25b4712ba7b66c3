import type { Comment, Issue } from './api.ts';
import { type Command, commandIn, mayCommand } from './commands.ts';
import { isEdited, isIssueEdited } from './edits.ts';
import { isEventOf } from './issue.ts';
import type { Job } from './job.ts';
import { isMachineText, isPosted, markersIn } from './markers.ts';
import { isBot } from './people.ts';
import type { Thread } from './thread.ts';

/** A command from a person who may give one. */
export interface Order {
  /** The comment's, and 0 for the issue's own text. */
  id: number;
  /** A schedule is nobody. */
  by?: string;
  at: string;
  command: Command;
}

const DAY_MS = 24 * 3_600_000;

/** The id of the marker in an issue that a schedule opened. */
export function scheduledId(occasion: string, workflow: string): string {
  return `scheduled.${occasion}.${Buffer.from(workflow).toString('hex')}`;
}

async function openingOrder(job: Job, issue: Issue, comments: Comment[]): Promise<Order | undefined> {
  const opened = isEventOf(job, 0);
  const { body, created_at: at, user } = issue;
  const scheduled = markersIn(job, 0, body)[0]?.id.split('.')[2];
  if (scheduled && (isBot(issue) || (await job.trusts(issue)))) {
    return { id: 0, at, command: { kind: 'run', name: String(Buffer.from(scheduled, 'hex')) } };
  }
  // An old issue may be from before Heddle was set up here.
  if (!opened && Date.parse(at) < Date.now() - DAY_MS) return undefined;
  if (!mayCommand(body) || isMachineText(body) || !(await job.trusts(issue))) return undefined;
  const command = commandIn(body ?? '');
  if (!command || (!opened && (await isIssueEdited(job, issue.number, comments)))) return undefined;
  return { id: 0, by: user?.login, at, command };
}

export async function ordersAmong(job: Job, comments: Comment[], after: number): Promise<Order[]> {
  const orders: Order[] = [];
  for (const comment of comments) {
    const { id, body, user, created_at: at } = comment;
    if (id <= after || !mayCommand(body) || isMachineText(body) || isEdited(job, comment)) continue;
    const command = (await job.trusts(comment)) && commandIn(body ?? '');
    if (command) orders.push({ id, by: user?.login, at, command });
  }
  return orders;
}

/** What was answered under an earlier key is not obeyed again. The engine posts as a bot, or with a person's token. */
async function lastAnswer(job: Job, comments: Comment[]): Promise<number | undefined> {
  for (const comment of comments.toReversed()) {
    if (isPosted(comment.body) && (isBot(comment) || (await job.trusts(comment)))) return comment.id;
  }
  return undefined;
}

/** Every command that no job has dealt with, oldest first. They are read from the issue, so a lost event loses none. */
export async function openOrders({ job, memory }: Thread, issue: Issue, comments: Comment[]): Promise<Order[]> {
  const cursor = memory.get('cursor') ?? (await lastAnswer(job, comments));
  const opening = cursor === undefined ? await openingOrder(job, issue, comments) : undefined;
  return [...(opening ? [opening] : []), ...(await ordersAmong(job, comments, cursor ?? 0))];
}
