import { addUsage, noUsage, type Usage } from '../program/budget.ts';
import { own } from '../schema/json.ts';
import type { RunEvent, StepOutcome } from './events.ts';
import { descendants, type RunState, type StepState, stepsInside } from './state.ts';

/** The hold of a gate before a step. Its decision stands for every attempt. */
export const BEFORE_GATE = 'before';
/** The effect that pins a generated workflow. Its frame outlives a retry, so it has to as well. */
export const GENERATED_PROGRAM = 'program';
/** The effect that opens a writer's worktree. Its value is the `Draft` that it starts from. */
export const WORKTREE = 'worktree';
/** What the finished steps of a writer wrote. They outlive a retry, so it has to as well. */
export const DRAFT = 'worktree:draft';
/** The effect that keeps the text of a model's script. */
export const SUBMITTED_SCRIPT = 'script';
/** The effects that give `exec` inputs their values, once for each visit. */
export const INPUT_PREFIX = 'input:';

export function startStep(state: RunState, event: RunEvent & { type: 'step.started' }): void {
  const { address, name, kind, identity, phase } = event;
  const frame = state.frames[event.frame];
  const parent = event.parent === undefined ? undefined : state.steps[event.parent];
  if (parent) {
    parent.children.push(address);
    if (parent.kind === 'agent') parent.calls = { ...parent.calls, [name]: (own(parent.calls, name) ?? 0) + 1 };
  } else if (frame) {
    frame.current = address;
    frame.visits[name] = (own(frame.visits, name) ?? 0) + 1;
  }
  state.steps[address] = {
    address,
    frame: event.frame,
    name,
    kind,
    identity,
    phase,
    above: event.parent ?? (event.frame || undefined),
    attempt: 1,
    retries: 0,
    effects: {},
    holds: {},
    decisions: {},
    clocks: {},
    warnings: [],
    usage: noUsage(),
    children: [],
  };
}

export function finishStep(state: RunState, step: StepState, outcome: StepOutcome): void {
  step.outcome = outcome;
  if (outcome.status === 'failed') return closeHolds(state, step.address);
  step.effects = {};
  forgetInside(state, step);
}

export function charge(state: RunState, step: StepState, usage: Partial<Usage>): void {
  addUsage(state.usage, usage);
  for (let payer: StepState | undefined = step; payer; payer = state.steps[payer.above ?? '']) {
    addUsage(payer.usage, usage);
  }
}

export function forgetInside(state: RunState, step: StepState): void {
  const isLeaf = step.children.length === 0 && !state.chains[step.address];
  if (isLeaf) return;
  for (const inside of stepsInside(state, step.address)) {
    forgetInside(state, inside);
    delete state.steps[inside.address];
  }
  step.children = [];
  delete state.frames[step.address];
  delete state.chains[step.address];
}

/** Nothing waits any more at or inside a step that has failed, or a run that has ended. */
export function closeHolds(state: RunState, top: string): void {
  for (const address of [top, ...descendants(state, top).map((step) => step.address)]) {
    for (const owner of [state.steps[address], state.frames[address]]) if (owner) owner.holds = {};
  }
}

/** Opens a new attempt of a step, or of the root frame, and of all that failed inside it. What succeeded stays. */
export function reopen(state: RunState, address: string, retries = 0): void {
  const step = state.steps[address];
  const frame = state.frames[address];
  if (frame?.outcome?.status === 'failed') frame.outcome = undefined;
  if (step) {
    const kept = Object.entries(step.effects).filter(
      ([key, { outcome }]) =>
        outcome &&
        !outcome.error &&
        (key === GENERATED_PROGRAM || key === DRAFT || (retries > 0 && key.startsWith(INPUT_PREFIX))),
    );
    const approval = step.decisions[BEFORE_GATE];
    step.attempt += 1;
    step.retries = retries;
    step.outcome = undefined;
    step.effects = Object.fromEntries(kept);
    step.decisions = approval ? { [BEFORE_GATE]: approval } : {};
    step.holds = {};
    step.logged = undefined;
    delete step.clocks.timeout;
    delete step.clocks.script;
    // An agent starts a fresh turn, which makes its own calls.
    if (step.kind === 'agent') forgetInside(state, step);
    // A script runs from the top, and warns again of whatever is still wrong.
    if (step.kind === 'javascript') {
      step.warnings = [];
      state.warnings = state.warnings?.filter((warning) => !warning.startsWith(`${address}: `));
    }
  }
  for (const inside of stepsInside(state, address)) {
    if (inside.outcome?.status === 'failed') reopen(state, inside.address);
  }
}
