import { heldSteps, stepSummary } from '../journal/history.ts';
import type { RunState } from '../journal/state.ts';
import { HeddleError } from '../program/errors.ts';
import type { Project } from '../project/api.ts';
import { emptyOutline, extend, type Outline, type Visit } from './outline.ts';
import type { StepRow } from './views.ts';

const KEPT_RUNS = 8;

/** A run as it stands now. It is to be used before anything else is awaited. */
export interface Reading extends Outline {
  state: RunState;
  rowOf: (visit: Visit) => StepRow;
}

async function caughtUp(project: Project, run: string, known: Outline | undefined): Promise<Outline> {
  let outline = known;
  for await (const event of project.events(run, { after: known?.history.state.seq })) {
    if (event.type === 'run.started') outline = emptyOutline(event.start, await project.pinned(run));
    if (outline) extend(outline, event);
  }
  if (!outline) throw new HeddleError('RUN-011', `The run ${run} has been removed.`);
  return outline;
}

function readingOf(outline: Outline, isInterrupted: boolean): Reading {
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
export function openReader(project: Project): (run: string) => Promise<Reading> {
  const kept = new Map<string, Promise<Outline | undefined>>();
  return async (prefix) => {
    const { run, status } = await project.summary(prefix);
    const outline = Promise.resolve(kept.get(run)).then((known) => caughtUp(project, run, known));
    kept.delete(run);
    kept.set(
      run,
      outline.catch(() => undefined),
    );
    for (const oldest of [...kept.keys()].slice(0, -KEPT_RUNS)) kept.delete(oldest);
    return readingOf(await outline, status === 'interrupted');
  };
}
