import { setTimeout as sleep } from 'node:timers/promises';
import type { RunEvent } from '../../journal/events.ts';
import { initialState } from '../../journal/fold.ts';
import { emptyHistory, type History, remember, stepDetail, stepSummaries } from '../../journal/history.ts';
import { summarise } from '../../journal/summary.ts';
import type { RunDetail, StepDetail } from '../../journal/views.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Store } from '../../store/store.ts';
import { observe, startOf } from './stored.ts';

const POLL_MS = 25;

async function historyOf(store: Store, run: string, focus?: string): Promise<History> {
  const history = emptyHistory(initialState(await startOf(store, run)), focus);
  await observe(store, run, async () => {
    for await (const page of store.entries(run)) for (const entry of page) remember(history, entry);
    return history.state;
  });
  return history;
}

export async function showRun(store: Store, run: string): Promise<RunDetail> {
  const history = await historyOf(store, run);
  return { ...summarise(history.state), steps: stepSummaries(history) };
}

function noSuchStep(run: string, address: string): HeddleError {
  const visit = address.includes('#') ? '' : ` An address has the visit's number, as in "${address || 'plan'}#1".`;
  const fix = `${visit} "heddle show ${run}" lists them.`;
  return new HeddleError('RUN-011', `The run ${run} has no step at "${address}".${fix}`);
}

export async function showStep(store: Store, run: string, address: string): Promise<StepDetail> {
  const detail = stepDetail(await historyOf(store, run, address));
  if (!detail) throw noSuchStep(run, address);
  return detail;
}

export async function* eventsOf(
  store: Store,
  run: string,
  { follow, after = 0, signal }: { follow?: boolean; after?: number; signal?: AbortSignal } = {},
): AsyncIterable<RunEvent> {
  let seq = after;
  while (!signal?.aborted) {
    // Asked before reading, so that the last events of an owner that then leaves are not missed.
    const moreToCome = follow && (await store.owned(run));
    for await (const page of store.entries(run, seq)) {
      for (const { event } of page) {
        ({ seq } = event);
        yield event;
      }
    }
    if (!moreToCome) return;
    await sleep(POLL_MS);
  }
}
