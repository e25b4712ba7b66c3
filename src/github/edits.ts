import type { Comment } from './api.ts';
import { fetchIssue } from './issue.ts';
import type { Job } from './job.ts';

/** A server with a finer clock may stamp one write twice. */
const SAME_WRITE_MS = 1;
const SECOND_MS = 1000;
const LAST_EDIT = `query ($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) { ... on Comment { lastEditedAt } } }
}`;

function isLater(one: string, other: string): boolean {
  return Date.parse(one) - Date.parse(other) > SAME_WRITE_MS;
}

/** Where the comment is this job's event, its text tells too, since GitHub's times are in whole seconds. */
export function isEdited({ payload }: Job, { id, body, created_at, updated_at }: Comment): boolean {
  const { action, comment: sent } = payload;
  const isRestamped = isLater(updated_at, created_at);
  if (sent?.id !== id) return isRestamped;
  if (action !== 'created' || (sent.body ?? body) !== body) return true;
  const isAsSent = sent.body === body && (sent.updated_at ?? updated_at) === updated_at;
  return isRestamped && !(isAsSent && Date.parse(updated_at) - Date.parse(created_at) <= SECOND_MS);
}

/** When an issue's text was last edited, or null. Only GraphQL tells, and this gives nothing where it will not. */
function lastEdit({ forge }: Job, number: number): Promise<string | null | undefined> {
  type Answer = { repository: { issueOrPullRequest: { lastEditedAt: string | null } } };
  const [owner, name] = forge.repository.split('/');
  return forge
    .graphql<Answer>(LAST_EDIT, { owner, name, number })
    .then(({ repository }) => repository.issueOrPullRequest.lastEditedAt)
    .catch(() => undefined);
}

/** Without GraphQL, a change to the issue that no comment accounts for is taken for an edit. */
export async function isIssueEdited(job: Job, number: number, comments: Comment[]): Promise<boolean> {
  if (job.payload.changes?.body && !job.payload.comment) return true;
  const edit = await lastEdit(job, number);
  if (edit !== undefined) return edit !== null;
  const { created_at, updated_at } = await fetchIssue(job, number);
  return [created_at, ...comments.map((comment) => comment.updated_at)].every((stamp) => isLater(updated_at, stamp));
}

/** An issue's title and text, if it is certain that they are still what they were at that time. */
export async function wordsAt(
  job: Job,
  number: number,
  at: string,
): Promise<{ title: string; body: string | null } | undefined> {
  const issue = await fetchIssue(job, number);
  if (issue.updated_at && !isLater(issue.updated_at, at)) return issue;
  const edit = await lastEdit(job, number);
  if (edit === undefined || (edit !== null && !isLater(at, edit))) return undefined;
  const events = await job.forge.all<{ event: string; created_at: string }>(`/issues/${number}/events`);
  return events.every(({ event, created_at }) => event !== 'renamed' || isLater(at, created_at)) ? issue : undefined;
}
