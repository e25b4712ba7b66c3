import type { Entry, FrameOutcome } from '../journal/events.ts';
import type { FrameState } from '../journal/state.ts';
import { HeddleError } from '../program/errors.ts';
import { type Program, type Step, scriptOf, type Workflow } from '../program/program.ts';
import { conditionFor } from '../program/routes.ts';
import { requireValid } from '../program/valid.ts';
import { type Json, type JsonObject, own, type Schema } from '../schema/json.ts';
import { holdAt, outOfVisits } from './holds.ts';
import { abandonInside, returnFrame } from './receipts.ts';
import { lookUp, Unavailable, valueOf } from './references.ts';
import { routeOf } from './routing.ts';
import { type Deferred, emit, type Frame, type Heritage, type Place, type Visit } from './run.ts';
import { arrive, outcomeOf } from './visit.ts';

export interface Opening {
  /** The address of its call, and empty for the root. */
  address: string;
  program: Program;
  planId: string;
  workflow: Workflow;
  inputs: JsonObject;
  commands: Map<string, Deferred>;
  depth: number;
  caller?: Frame;
  entry?: Entry;
}

const indexes = new WeakMap<Workflow, Frame['steps']>();

function stepsByName(workflow: Workflow): Frame['steps'] {
  const { steps } = workflow;
  const index =
    indexes.get(workflow) ??
    new Map(steps.map((step, at) => [step.name, { step, below: steps[at + 1]?.name ?? null }]));
  indexes.set(workflow, index);
  return index;
}

/** Starts a frame, or takes up the one that is there. */
export function openFrame(heritage: Heritage, opening: Opening): Place {
  const { address, program, planId, workflow, inputs, commands, depth, entry } = opening;
  const { state, recorder } = heritage.run;
  if (!state.frames[address]) {
    recorder.emit(address, {
      type: 'frame.started',
      parent: address || undefined,
      workflow: workflow.name,
      hash: workflow.contract.hash,
      planId,
      inputs,
      first: entry?.step ?? (workflow.steps[0] as Step).name,
      feedback: heritage.feedback,
      entry,
    });
  }
  const frame = {
    state: state.frames[address] as FrameState,
    program,
    workflow,
    steps: stepsByName(workflow),
    caller: opening.caller,
    commands,
    depth,
  };
  return { ...heritage, frame, locals: {}, declared: false, calledByModel: false };
}

/** A called script works in its call's own step, so that its agents stand directly beneath the call. */
async function runCalledScript(place: Place, call: Visit, step: Step): Promise<FrameOutcome> {
  const { value = null, feedback = place.feedback } = await place.run.perform({ ...call, ...place, step });
  return conclude({ ...place, locals: { [step.name]: value } }, feedback);
}

/** `call` is the step that called it, which the root does not have. */
export async function runFrame(place: Place, call?: Visit): Promise<FrameOutcome> {
  const { run, frame } = place;
  if (frame.state.outcome) return frame.state.outcome;
  let outcome: FrameOutcome;
  try {
    const [first] = frame.workflow.steps;
    if (call && first && scriptOf(first)) outcome = await runCalledScript(place, call, first);
    else {
      await walk(place);
      outcome = await conclude(place, frame.state.feedback);
    }
  } catch (thrown) {
    outcome = { status: 'failed', error: run.failureOf(thrown, frame.state.address || undefined) };
    abandonInside(run, frame.state.address);
  }
  emit(place, { type: 'frame.finished', outcome });
  returnFrame(run, frame.state, outcome.status);
  return outcome;
}

function stepNamed(frame: Frame, name: string): { step: Step; below: string | null } {
  const found = frame.steps.get(name);
  if (!found) throw new Error(`${frame.workflow.name} has no step ${name}`);
  return found;
}

function isExhausted({ state }: Frame, step: Step): boolean {
  return (own(state.visits, step.name) ?? 0) >= step.maxVisits * (state.grants + 1);
}

/** Follows `exhausted` conditions to a step that may run, or that has to hold. */
function pastExhausted(frame: Frame, target: string | null): string | null {
  const passed = new Set<string>();
  let name = target;
  while (name !== null && !passed.has(name)) {
    const { step } = stepNamed(frame, name);
    const next = isExhausted(frame, step) ? conditionFor(step, 'exhausted') : undefined;
    if (next === undefined) break;
    passed.add(name);
    name = next;
  }
  return name;
}

async function walk(place: Place): Promise<void> {
  const { frame, signal } = place;
  const { state } = frame;
  const prefix = state.address && `${state.address}/`;
  while (state.next !== null) {
    signal.throwIfAborted();
    const { step, below } = stepNamed(frame, state.next);
    const { name } = step;
    const visits = own(state.visits, name) ?? 0;
    const address = state.current ?? `${prefix}${name}#${visits + 1}`;
    if (!state.current && isExhausted(frame, step)) {
      await holdAt(place, { address, name }, outOfVisits(name, visits));
      continue;
    }
    const visit = arrive({ ...place, feedback: state.feedback, draft: state.draft }, step, address);
    const outcome = await outcomeOf(visit);
    signal.throwIfAborted();
    const route = await routeOf({ visit, outcome, below, rejections: own(state.rejections, name) ?? 0 });
    if ('error' in route) throw HeddleError.from(route.error);
    const next = pastExhausted(frame, route.next);
    if (next === null && route.result === 'fail' && step.onFail !== 'continue') {
      const message = `${frame.workflow.name} ended on ${name}, whose result is "fail".`;
      throw HeddleError.from(outcome.error ?? { code: 'RUN-012', message, address });
    }
    emit(place, { type: 'step.routed', address, ...route, next });
  }
}

/** A derived type allows for every route, but not for a run that was started past the step that gives an output. */
function outputSchemaOf({ contract, statesOutputs }: Workflow, unset: string[]): Schema {
  const { outputs } = contract;
  if (statesOutputs || unset.length === 0) return outputs;
  const nulls = Object.fromEntries(unset.map((name) => [name, { type: 'null' }]));
  return { ...outputs, properties: { ...(outputs.properties as JsonObject), ...nulls } };
}

async function conclude(place: Place, feedback: string[]): Promise<FrameOutcome> {
  const { workflow, state } = place.frame;
  const entries: [string, Json][] = [];
  const unset: string[] = [];
  for (const { name, source } of workflow.outputs) {
    const value = await valueOf(place, source, (reference) => lookUp(place, reference)).catch((error: unknown) => {
      if (!(error instanceof Unavailable)) throw error;
      unset.push(name);
      return null;
    });
    entries.push([name, value]);
  }
  const outputs = Object.fromEntries(entries);
  requireValid(outputSchemaOf(workflow, unset), outputs, `Invalid outputs from ${workflow.name}`);
  const result = state.result === 'fail' || state.result === 'skipped' ? 'pass' : state.result;
  return { status: 'succeeded', result, outputs, feedback };
}
