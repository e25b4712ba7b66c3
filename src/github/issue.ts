import { isMissing } from '../tools/github/client.ts';
import type { Issue } from './api.ts';
import type { Job } from './job.ts';

const FIELDS = ['title', 'body', 'user', 'author_association', 'created_at'];

/** The issue as it is now. Not every server lists a pull request among the issues. */
export function fetchIssue({ forge }: Job, number: number): Promise<Issue> {
  return forge.get<Issue>(`/issues/${number}`).catch(async (error: unknown) => {
    if (!isMissing(error)) throw error;
    return { ...(await forge.get<Issue>(`/pulls/${number}`)), pull_request: {} };
  });
}

/** The issue as the event has it. What the event leaves out is asked for. */
export async function issueOfEvent(job: Job, number: number): Promise<Issue> {
  const { issue, pull_request } = job.payload;
  const sent = issue ?? (pull_request && { ...pull_request, pull_request });
  if (sent && FIELDS.every((field) => field in sent)) return sent;
  return { ...(await fetchIssue(job, number)), ...sent };
}

/** This job's event is that order, so it has the issue as it was then. */
export function isEventOf({ payload }: Job, order: number): boolean {
  return order === 0 ? payload.action === 'opened' : payload.action === 'created' && payload.comment?.id === order;
}
