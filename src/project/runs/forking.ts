import type { Entry } from '../../journal/events.ts';
import type { RunSummary } from '../../journal/views.ts';
import { HeddleError } from '../../program/errors.ts';
import type { DriveOptions } from '../api.ts';
import type { Context } from '../context.ts';
import { type Leftovers, pathOf } from './entry.ts';
import { planRun } from './planning.ts';
import { enterAt, launch } from './starting.ts';
import { inputsGivenTo, loadState } from './stored.ts';
import { showStep } from './watching.ts';

/** What an entry was given, as if an earlier run had left it. */
function leftoversIn({ step, values, reports, inner }: Entry, frame = ''): Leftovers {
  return [
    ...Object.entries(values).map(([name, value]) => ({ frame, name, value })),
    ...reports.map((report) => ({ frame, name: report.step, report })),
    ...(inner ? leftoversIn(inner, frame ? `${frame}.${step}` : step) : []),
  ];
}

export async function fork(
  caller: Context,
  run: string,
  options: DriveOptions & { from?: string },
): Promise<RunSummary> {
  const { from } = options;
  const store = await caller.store();
  if (await store.owned(run)) {
    throw new HeddleError(
      'RUN-011',
      `The run ${run} is still running. Wait for it to stop, or cancel it, then fork it.`,
    );
  }
  if (from !== undefined) await showStep(store, run, from);
  const { start, budget } = await loadState(store, run);
  const { task, model, byModel, entry } = start;
  // A cluster's run may have come from any machine.
  const root = (await caller.cluster()) ? caller.root : start.project;
  const context = { ...caller, root, cwd: root };
  const inputs = inputsGivenTo(start);
  const same = { task, inputs, model, byModel, budget, context: start.context };
  const plan = await planRun(context, start.target, same, start.answers);
  plan.start.fork = { run, from };
  if (entry) await enterAt(context, plan, pathOf(entry), leftoversIn(entry));
  return launch(context, plan, { ...options, worktree: start.branch !== undefined });
}
