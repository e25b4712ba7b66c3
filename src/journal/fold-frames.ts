import type { RunEvent } from './events.ts';
import { forgetInside } from './fold-steps.ts';
import type { RunState, StepState } from './state.ts';

export const RECENT_REPORTS = 5;

export function startFrame(state: RunState, event: RunEvent & { type: 'frame.started' }): void {
  const { entry } = event;
  const values = Object.entries(entry?.values ?? {}).map(([name, value], order) => [
    name,
    { ...value, seq: order - 1e6 },
  ]);
  state.frames[event.frame] = {
    address: event.frame,
    workflow: event.workflow,
    hash: event.hash,
    planId: event.planId,
    inputs: event.inputs,
    next: event.first,
    inner: entry?.inner,
    visits: {},
    grants: 0,
    values: Object.fromEntries(values),
    pinned: [],
    recent: entry?.reports ?? [],
    feedback: event.feedback,
    rejections: {},
    result: 'pass',
    holds: {},
  };
}

/** The frame takes over what its step leaves behind, and forgets the rest. */
export function leaveStep(state: RunState, step: StepState, event: RunEvent & { type: 'step.routed' }): void {
  const { address, name, outcome } = step;
  const frame = state.frames[event.frame];
  if (!frame || !outcome) return;
  const { value, fields, conversation, report } = outcome;
  if (value === undefined) delete frame.values[name];
  else frame.values[name] = { value, fields, conversation, seq: event.seq };
  if (report) {
    const made = { address, step: name, text: report };
    frame.recent = [...frame.recent.slice(1 - RECENT_REPORTS), made];
    if (outcome.pin) frame.pinned.push(made);
  }
  if (step.kind === 'agent' && outcome.status !== 'skipped') frame.complexity = outcome.complexity;
  if (event.rejections) frame.rejections[name] = event.rejections;
  else delete frame.rejections[name];
  frame.draft = event.next === name ? outcome.draft : undefined;
  frame.next = event.next;
  frame.result = event.result;
  frame.feedback = event.feedback;
  frame.current = undefined;
  frame.inner = undefined;
  forgetInside(state, step);
  delete state.steps[address];
}
