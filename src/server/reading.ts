import { EventEmitter } from 'node:events';
import { setImmediate } from 'node:timers/promises';
import { heldSteps, stepSummary } from '../journal/history.ts';
import type { RunState } from '../journal/state.ts';
import { HeddleError } from '../program/errors.ts';
import type { Project } from '../project/api.ts';
import { emptyOutline, extend, type Outline, type Visit } from './outline.ts';
import type { StepRow } from './views.ts';

const KEPT_RUNS = 8;
/** After this many, other requests get their turn. */
const EVENTS_IN_A_TURN = 2000;

/** A run as it stands now. It is to be used before anything else is awaited. */
export interface Reading extends Outline {
  state: RunState;
  /** More has happened than this knows, so only its finished steps are to be believed. */
  partial: boolean;
  rowOf: (visit: Visit) => StepRow;
}

/** An outline, and the end of the work that brings it up to date. */
interface Kept {
  outline?: Outline;
  done: Promise<void>;
}

/** With `hasty`, a long run is given as far as one turn has read it. The reading goes on. */
export type Read = (run: string, options?: { hasty?: boolean }) => Promise<Reading>;

async function catchUp(project: Project, run: string, kept: Kept, onTurn: () => void): Promise<void> {
  let count = 0;
  for await (const event of project.events(run, { after: kept.outline?.history.state.seq })) {
    if (event.type === 'run.started') kept.outline = emptyOutline(event.start, await project.pinned(run));
    if (kept.outline) extend(kept.outline, event);
    if (++count % EVENTS_IN_A_TURN > 0) continue;
    onTurn();
    await setImmediate();
  }
}

function readingOf(outline: Outline, isInterrupted: boolean): Omit<Reading, 'partial'> {
  const { history } = outline;
  const state = { ...history.state };
  if (state.status === 'running' && isInterrupted) state.status = 'interrupted';
  if (state.status === 'running') state.drivenMs += Math.max(0, Date.now() - state.at);
  const held = heldSteps(state);
  function rowOf({ address, name, doing, inside }: Visit): StepRow {
    const past = history.steps.get(address);
    if (!past) throw new HeddleError('RUN-011', `This run has no step at "${address}".`);
    const step = stepSummary(past, state, held);
    // A gate after a step holds it though it has its outcome.
    const status = held.has(address) ? 'held' : step.status;
    const started_ms = past.startedMs;
    return {
      ...step,
      status,
      name,
      started_ms,
      inside: inside.length,
      doing: status === 'running' ? doing : undefined,
    };
  }
  return { ...outline, state, rowOf };
}

/** Keeps the outlines of the runs that were looked at last, so that each look reads only the events since. */
export function openReader(project: Project): Read {
  const all = new Map<string, Kept>();
  const turns = new EventEmitter().setMaxListeners(0);
  return async (prefix, { hasty = false } = {}) => {
    const { run, status } = await project.summary(prefix);
    const kept = all.get(run) ?? { done: Promise.resolve() };
    all.delete(run);
    all.set(run, kept);
    for (const oldest of [...all.keys()].slice(0, -KEPT_RUNS)) all.delete(oldest);
    const work = kept.done.then(() => catchUp(project, run, kept, () => turns.emit(run)));
    kept.done = work.catch(() => {});
    const partial = await new Promise<boolean>((settle, fail) => {
      const cutShort = (): void => settle(true);
      if (hasty) turns.once(run, cutShort);
      void work.then(() => settle(false), fail).finally(() => turns.off(run, cutShort));
    });
    if (!kept.outline) throw new HeddleError('RUN-011', `The run ${run} has been removed.`);
    return { ...readingOf(kept.outline, status === 'interrupted'), partial };
  };
}
