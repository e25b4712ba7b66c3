import type { StepOutcome } from '../journal/events.ts';
import { BEFORE_GATE } from '../journal/fold-steps.ts';
import type { StepState } from '../journal/state.ts';
import { narrow } from '../program/authority.ts';
import { type Failure, HeddleError } from '../program/errors.ts';
import { kindOf, type Step } from '../program/program.ts';
import { sleepUntil } from './abort.ts';
import { note } from './effects.ts';
import { gateBefore } from './gates.ts';
import { expressionOf } from './inputs.ts';
import { beneathScript } from './javascript/beneath.ts';
import { limited } from './limits.ts';
import { park } from './parking.ts';
import { abandonFrames } from './receipts.ts';
import { emit, type Place, type Visit } from './run.ts';

/** Steps that need no commit would otherwise never let a signal, a timer or a watcher in. */
const LONGEST_BACKLOG = 4000;

export function succeeded(value: StepOutcome['value'], more?: Partial<StepOutcome>): StepOutcome {
  return { status: 'succeeded', result: 'pass', value, ...more };
}

export function failed(error: Failure, more?: Partial<StepOutcome>): StepOutcome {
  return { status: 'failed', result: 'fail', error, ...more };
}

/** Starts a step at an address, or takes up the one that is there. `parent` is the step that it runs inside. */
export function arrive(place: Place, written: Step, address: string, parent?: string): Visit {
  const { steps } = place.run.state;
  const { beneath, phase } = place;
  const { step, authority } = beneath
    ? beneathScript(place, written, beneath)
    : { step: written, authority: place.authority };
  if (!steps[address]) {
    const identity = beneath?.identify(address);
    emit(place, { type: 'step.started', address, name: step.name, kind: kindOf(step), parent, identity, phase });
  }
  return {
    ...place,
    step,
    node: steps[address] as StepState,
    outerSignal: place.signal,
    phase: undefined,
    authority: step.permits ? narrow(authority, { permits: step.permits }) : authority,
    declared: place.declared || step.permits !== undefined,
  };
}

/** The step's outcome: the recorded one, or that of doing it now. It throws only when the run halts. */
export async function outcomeOf(visit: Visit): Promise<StepOutcome> {
  const { node, run } = visit;
  if (node.outcome) return node.outcome;
  if (run.host.parking?.isDue()) await park(visit);
  if (run.recorder.backlog > LONGEST_BACKLOG) await run.recorder.sync();
  const { when, gate, budget, retry } = visit.step;
  let outcome: StepOutcome;
  try {
    outcome = await (when !== undefined || gate || budget || retry ? admitted(visit) : run.perform(visit));
  } catch (thrown) {
    outcome = broken(visit, thrown);
  }
  if (outcome.status === 'failed') abandonFrames(run, node.address);
  emit(visit, { type: 'step.finished', address: node.address, outcome });
  return outcome;
}

function broken({ run, node, step }: Visit, thrown: unknown): StepOutcome {
  const error = run.failureOf(thrown, node.address);
  return failed(error, { report: `${step.name} failed (${error.code}): ${error.message}` });
}

export async function caught(visit: Visit, body: (visit: Visit) => Promise<StepOutcome>): Promise<StepOutcome> {
  try {
    return await body(visit);
  } catch (thrown) {
    return broken(visit, thrown);
  }
}

/** Only the inputs that it names are read, so a step can be skipped for the lack of another. */
async function isWanted(visit: Visit, when: string): Promise<boolean> {
  const words = new Set(when.match(/\w+/g));
  const value = await expressionOf(
    visit,
    when,
    visit.step.inputs.filter(({ name }) => words.has(name)),
  );
  if (typeof value === 'boolean') return value;
  throw new HeddleError('RUN-002', `"when" gave ${JSON.stringify(value)}, and has to give true or false.`);
}

async function admitted(arrived: Visit): Promise<StepOutcome> {
  const { when, gate, budget, name } = arrived.step;
  let visit = arrived;
  if (when !== undefined && !(await isWanted(visit, when)))
    return { status: 'skipped', result: 'skipped', value: null };
  if (gate?.before) {
    const { kind } = await gateBefore(visit, gate);
    if (kind !== 'approve') return { status: 'skipped', result: 'rejected', value: null, request: 'refused' };
    visit = { ...visit, fresh: true, feedback: feedbackFor(visit) };
  }
  if (!budget) return attempts(visit);
  return limited(visit, { clock: 'budget', owner: `The step ${name}`, budget }, attempts);
}

/** What was pending when the step started, and what came with its approval. */
export function feedbackFor(arrived: Visit): string[] {
  const approval = arrived.node.decisions[BEFORE_GATE];
  return approval?.kind === 'approve' && approval.feedback
    ? [...arrived.feedback, approval.feedback]
    : arrived.feedback;
}

async function attempts(visit: Visit): Promise<StepOutcome> {
  const { node, run, signal } = visit;
  const { retry } = visit.step;
  if (!retry) return run.perform(visit);
  for (;;) {
    if (node.retries > 0 && retry.backoffSeconds > 0 && !run.host.standIns) {
      await sleepUntil(
        note(visit, 'backoff', () => Date.now() + retry.backoffSeconds * 1000),
        signal,
      );
    }
    const outcome = await caught(visit, run.perform);
    const { error } = outcome;
    if (!error || signal.aborted || outcome.request === 'end' || node.retries + 1 >= retry.attempts) return outcome;
    abandonFrames(run, node.address);
    emit(visit, { type: 'step.retried', address: node.address, error });
  }
}
