import type { Project, ProjectOptions } from '../project/api.ts';
import { openClone } from '../project/relay/clone.ts';
import { readBranch } from '../project/relay/relay.ts';
import { attend } from './attending.ts';
import { type JobOptions, openJob } from './job.ts';
import { nameOf, STATE_BRANCHES } from './names.ts';
import { sweep } from './schedule.ts';

/** Handles one Actions event. The event says which issue to look at, and the issue says what to do. */
export async function handleEvent(options: JobOptions): Promise<void> {
  const job = await openJob(options);
  const { issue, pull_request, client_payload, inputs } = job.payload;
  const number = Number((issue ?? pull_request)?.number ?? (client_payload ?? inputs)?.issue);
  try {
    if (job.event === 'schedule') await sweep(job);
    else if (Number.isSafeInteger(number) && number > 0) await attend(job, number);
    else job.log('The event names no issue, so there is nothing to do.');
  } finally {
    await job.clone.close();
  }
}

/** An issue's runs, for reading from any clone. */
export async function openIssue(issue: number, options: ProjectOptions = {}): Promise<Project> {
  return readBranch(await openClone(options), `${STATE_BRANCHES}${issue}`, nameOf(issue));
}
