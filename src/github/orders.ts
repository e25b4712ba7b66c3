import type { Comment, Issue } from './api.ts';
import { type Command, commandIn, mayCommand } from './commands.ts';
import type { Job } from './job.ts';
import { isMachineText, markersIn } from './markers.ts';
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
/** A server with a finer clock may stamp a new comment twice. */
const SAME_WRITE_MS = 5;
const LAST_EDIT = `query ($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) { ... on Comment { lastEditedAt } } }
}`;

/** The issue as it was when the order was given, if this job's event is that order. */
export function issueAt({ payload }: Job, number: number, order: number): Issue | undefined {
  const issue = payload.issue ?? payload.pull_request;
  const isOrder =
    order === 0 ? payload.action === 'opened' : payload.action === 'created' && payload.comment?.id === order;
  return isOrder && issue?.number === number ? issue : undefined;
}

/** Where the comment is this job's event, its text tells too, since GitHub's times are in whole seconds. */
export function isEdited({ payload }: Job, { id, body, created_at, updated_at }: Comment): boolean {
  const { action, comment: sent } = payload;
  const isRestamped = Date.parse(updated_at) - Date.parse(created_at) > SAME_WRITE_MS;
  if (sent?.id !== id) return isRestamped;
  return action !== 'created' || sent.body !== body || (isRestamped && sent.updated_at !== updated_at);
}

/** The REST API does not tell. Where GraphQL will not either, the text is still that of someone with write access. */
async function isKnownEdited({ forge }: Job, number: number): Promise<boolean> {
  type Answer = { repository: { issueOrPullRequest: { lastEditedAt: string | null } } };
  const [owner, name] = forge.repository.split('/');
  return forge
    .graphql<Answer>(LAST_EDIT, { owner, name, number })
    .then(({ repository }) => typeof repository.issueOrPullRequest.lastEditedAt === 'string')
    .catch(() => false);
}

/** The id of the marker in an issue that a schedule opened. */
export function scheduledId(occasion: string, workflow: string): string {
  return `scheduled.${occasion}.${Buffer.from(workflow).toString('hex')}`;
}

async function openingOrder(job: Job, current: Issue): Promise<Order | undefined> {
  const opened = issueAt(job, current.number, 0);
  const issue = opened ?? current;
  const { body, created_at: at, user } = issue;
  const scheduled = markersIn(job, 0, body)[0]?.id.split('.')[2];
  if (scheduled && (isBot(issue) || (await job.trusts(issue)))) {
    return { id: 0, at, command: { kind: 'run', name: String(Buffer.from(scheduled, 'hex')) } };
  }
  // An old issue may be from before Heddle was set up here.
  if (!opened && Date.parse(at) < Date.now() - DAY_MS) return undefined;
  if (!mayCommand(body) || isMachineText(body) || !(await job.trusts(issue))) return undefined;
  const command = commandIn(body ?? '');
  if (!command || (!opened && (await isKnownEdited(job, issue.number)))) return undefined;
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

/** Every command that no job has dealt with, oldest first. They are read from the issue, so a lost event loses none. */
export async function openOrders({ job, memory }: Thread, issue: Issue, comments: Comment[]): Promise<Order[]> {
  // What was answered under an earlier key is not obeyed again.
  const cursor = memory.get('cursor') ?? comments.findLast((each) => isBot(each) && isMachineText(each.body))?.id;
  const opening = cursor === undefined ? await openingOrder(job, issue) : undefined;
  return [...(opening ? [opening] : []), ...(await ordersAmong(job, comments, cursor ?? 0))];
}
