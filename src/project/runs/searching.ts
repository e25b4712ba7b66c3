import type { RunStatus } from '../../journal/events.ts';
import type { RunSummary } from '../../journal/views.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Store } from '../../store/store.ts';
import type { RunQuery } from '../api.ts';
import { summaryOf } from './stored.ts';

const PAGE = 500;

function folded(text: string): string {
  return text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
}

/** Reads no more of the store than it takes to fill the limit. */
export async function searchRuns(store: Store, project: string, query: RunQuery): Promise<RunSummary[]> {
  const { statuses, limit = Infinity, text = '' } = query;
  if (!(limit >= 0 && Math.floor(limit) === limit))
    throw new HeddleError('RUN-011', 'The "limit" of runs is a whole number.');
  const words = folded(text).split(/\s+/).filter(Boolean);
  const hasWords = ({ run, workflow, task }: RunSummary): boolean => {
    const all = words.length > 0 ? folded(`${run} ${workflow} ${task}`) : '';
    return words.every((word) => all.includes(word));
  };
  // A run whose process died is still stored as running.
  const stored: RunStatus[] | undefined = statuses?.includes('interrupted') ? [...statuses, 'running'] : statuses;
  const size = words.length > 0 ? PAGE : Math.min(limit, PAGE);
  const found: RunSummary[] = [];
  for (let { before } = query; found.length < limit; ) {
    const page = await store.list(project, { before, statuses: stored, limit: size });
    for (const each of page) {
      const summary = found.length < limit && hasWords(each) && (await summaryOf(store, each.run, each));
      if (summary && (!statuses || statuses.includes(summary.status))) found.push(summary);
    }
    if (page.length !== size) break;
    before = page.at(-1)?.run;
  }
  return found;
}
