import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import type { RunEvent } from '../../journal/events.ts';
import { initialState } from '../../journal/fold.ts';
import { HeddleError } from '../../program/errors.ts';
import type { TestCase } from '../../program/test-case.ts';
import { inRun } from '../../workspace/site.ts';
import type { DriveOptions } from '../api.ts';
import type { Context } from '../context.ts';
import { driveRun } from '../runs/driving.ts';
import { type Plan, planRun } from '../runs/planning.ts';
import { enterAt } from '../runs/starting.ts';
import { loadState } from '../runs/stored.ts';
import { misspeltKeys } from './checking.ts';
import { People } from './decisions.ts';
import { type Ending, type Started, unmet } from './expectations.ts';
import type { TestResult } from './report.ts';
import type { Stage } from './stage.ts';
import { standInsOf } from './stand-ins.ts';

export type Outcome = Pick<TestResult, 'problems' | 'diagnostics' | 'warnings' | 'path'>;

function warningOf(event: RunEvent): string | undefined {
  if (event.type === 'step.warned') return `${event.address}: ${event.message}`;
  // A route for failures would otherwise hide that the test lacks an answer.
  if (event.type === 'step.finished' && event.outcome.error?.code === 'SEC-006') {
    return `${event.outcome.error.address}: ${event.outcome.error.message}`;
  }
  if (event.type !== 'effect.finished' || event.kind !== 'tool' || event.key === 'tool') return undefined;
  const call = event.value as { tool: string; ok: boolean; output: string } | undefined;
  return call && !call.ok ? `${event.address}: its call of ${call.tool} failed: ${call.output}` : undefined;
}

async function driveToEnd(
  context: Context,
  { program, start }: Plan,
  people: People,
  options: DriveOptions,
): Promise<Ending> {
  const store = await context.store();
  const lease = await store.create({ run: start.run, project: start.project, planId: start.planId, program });
  try {
    let ending = await driveRun(context, { lease, program, state: initialState(start) }, options);
    for (;;) {
      const state = await loadState(store, start.run);
      const request = people.next(state);
      if (!request) return ending;
      ending = await driveRun(context, { lease, program, state }, options, request);
    }
  } finally {
    await lease.release();
  }
}

async function inCopy(stage: Stage, context: Context, plan: Plan, test: TestCase): Promise<Outcome> {
  const people = new People(test.decisions);
  const cover = stage.routes.watch();
  const started = new Map<string, Started>();
  const warnings = new Set(misspeltKeys(test, plan.program));
  const onEvent = (event: RunEvent): void => {
    cover(event);
    people.see(event);
    const warning = warningOf(event);
    if (warning) warnings.add(warning);
    if (event.type !== 'step.started') return;
    const { address, parent, frame } = event;
    started.set(address, { address, above: parent ?? frame, inTurn: parent === undefined });
  };
  try {
    const root = await stage.copy();
    Object.assign(plan.start, { workspace: root, context: root });
    const ending = await driveToEnd(context, plan, people, { signal: stage.signal, onEvent });
    const problems = [...unmet(test.expect, ending, [...started.values()]), ...people.lostGates()];
    const diagnostics = problems.length > 0 ? (ending.error?.diagnostics ?? []) : [];
    return { problems, warnings: [...warnings], diagnostics, path: [...started.keys()] };
  } finally {
    rmSync(inRun({ home: context.home, run: plan.start.run }), { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Runs one test, whose file is at `path`. The workflows are the project's own, and the workspace is a copy. */
export async function play(stage: Stage, test: TestCase, path: string): Promise<Outcome> {
  let isSpoilt = false;
  const standIns = standInsOf(test.answers, () => (isSpoilt = true));
  const context: Context = { ...stage.context, cwd: dirname(path), standIns };
  try {
    const plan = await planRun(context, test.workflow, { task: test.task, inputs: test.args }, test.answers);
    if (test.step !== undefined) await enterAt(context, plan, test.step, []);
    stage.routes.include(plan.program);
    return await inCopy(stage, context, plan, test);
  } catch (error) {
    if (!(error instanceof HeddleError)) throw error;
    const { code, message, diagnostics = [] } = error.failure;
    // Inputs that have to be refused are as much worth a test as a step that has to fail.
    if (test.expect.error === code && !test.expect.path?.length)
      return { problems: [], diagnostics: [], warnings: [], path: [] };
    const problem = diagnostics.length > 0 ? `${test.workflow} does not pass its check.` : `${code}: ${message}`;
    return { problems: [problem], diagnostics, warnings: [], path: [] };
  } finally {
    if (isSpoilt) stage.discardCopy();
  }
}
