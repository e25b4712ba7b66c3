import { messageOf } from '../program/errors.ts';
import { isMissing } from '../tools/github/client.ts';
import { code, inert } from '../tools/github/markdown.ts';
import type { Comment, Issue } from './api.ts';
import { attend, dispatch } from './attending.ts';
import { mayCommand } from './commands.ts';
import type { Job } from './job.ts';
import { isMachineText, markerFor, markersIn } from './markers.ts';
import { STATE_BRANCHES } from './names.ts';
import { scheduledId } from './orders.ts';
import { isInsider } from './people.ts';

/** How far back a scheduled job looks for commands whose event was lost. */
const LOOK_BACK_MS = 3 * 3_600_000;
const NEWEST = { sort: 'created', direction: 'desc', per_page: 100 };

function newestIssues({ forge }: Job): Promise<Issue[]> {
  return forge.get('/issues', { ...NEWEST, state: 'all' });
}

/** One issue for each workflow whose time it is, however often the job is run again. */
async function openIssues(job: Job): Promise<number[]> {
  const today = new Date().toISOString();
  const occasion = (job.env.GITHUB_RUN_ID ?? today.slice(0, 16)).replace(/\W/g, '');
  const numbers: number[] = [];
  for (const { workflow, schedule } of (await job.definitions()).triggers()) {
    if (schedule === undefined || schedule !== job.payload.schedule) continue;
    const id = scheduledId(occasion, workflow);
    const find = async (): Promise<Issue | undefined> =>
      (await newestIssues(job)).findLast(({ body }) => markersIn(job, 0, body)[0]?.id === id);
    const body = `${markerFor(job, 0, id, [])}\nThe scheduled run of ${code(workflow)}.`;
    const issue =
      (await find()) ??
      (await job.forge.post('/issues', { title: inert(`${workflow}, ${today.slice(0, 10)}`), body }, find));
    numbers.push(issue.number);
  }
  return numbers;
}

/** Where the server has no list of all comments, each issue that has changed is asked for its own. */
function commentsSince({ forge }: Job, since: string): Promise<Comment[]> {
  return forge.all<Comment>('/issues/comments', { since }).catch(async (error: unknown) => {
    if (!isMissing(error)) throw error;
    const lists: Comment[][] = [];
    for (const { number, updated_at } of await forge.all<Issue>('/issues', { since, state: 'all' })) {
      if (updated_at >= since) lists.push(await forge.all<Comment>(`/issues/${number}/comments`, { since }));
    }
    return lists.flat();
  });
}

async function recentlyAddressed(job: Job): Promise<number[]> {
  const since = new Date(Date.now() - LOOK_BACK_MS).toISOString();
  const commands = (text: Comment | Issue): boolean =>
    text.created_at >= since && isInsider(text) && mayCommand(text.body) && !isMachineText(text.body);
  const issues = (await newestIssues(job)).filter(
    (issue) => commands(issue) || (issue.created_at >= since && isMachineText(issue.body)),
  );
  const comments = (await commentsSince(job, since)).filter(commands);
  return [
    ...issues.map(({ number }) => number),
    ...comments.map(({ issue_url }) => Number(issue_url.split('/').at(-1))),
  ];
}

/** Starts the scheduled workflows, and picks up due waits, lapsed leases and lost events. One issue's fault stops no other. */
export async function sweep(job: Job): Promise<void> {
  const due = (await job.clone.due(STATE_BRANCHES)).map(Number).filter(Number.isSafeInteger);
  const faults: unknown[] = [];
  // Runs under way are pinned to their definitions, and go on even if today's cannot be read.
  const opened = await openIssues(job).catch((error: unknown) => {
    faults.push(error);
    return [];
  });
  const busy = new Set([...opened, ...due]);
  const mine = new Set<number>();
  // A run may take hours, so each but the first gets a job of its own.
  for (const number of busy) if (mine.size === 0 || !(await dispatch(job, number))) mine.add(number);
  const addressed = await recentlyAddressed(job).catch((error: unknown) => {
    job.log(`Could not look for lost commands. ${messageOf(error)}`);
    return [];
  });
  for (const number of addressed) if (!busy.has(number)) mine.add(number);
  for (const number of mine) {
    const visit = Date.now() < job.winding || mine.size === 1 ? attend(job, number) : dispatch(job, number);
    await visit.catch((error: unknown) => {
      job.log(`#${number}: ${messageOf(error)}`);
      if (!isMissing(error) && busy.has(number)) faults.push(error);
    });
  }
  if (faults.length > 0) throw faults[0];
}
