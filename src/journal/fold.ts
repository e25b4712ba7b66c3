import { noUsage } from '../program/budget.ts';
import { addLeaf, emptyFrontier, receiptDigest } from './chain.ts';
import type { JournalEntry, RunEvent, RunStart } from './events.ts';
import { leaveStep, startFrame } from './fold-frames.ts';
import { charge, closeHolds, finishStep, reopen, startStep } from './fold-steps.ts';
import { type Clock, isFinished, type RunState, STATE_FORMAT, type StepState } from './state.ts';

export function initialState(start: RunStart): RunState {
  return {
    format: STATE_FORMAT,
    seq: 0,
    start,
    status: 'interrupted',
    startedAt: 0,
    at: 0,
    drivenMs: 0,
    prepared: false,
    budget: start.budget,
    usage: noUsage(),
    outputs: {},
    steering: [],
    chains: {},
    frames: {},
    steps: {},
  };
}

/** Moves the state on by one event. A live run and a resumed one go through this alone, so they cannot differ. */
export function apply(state: RunState, { event, hash }: JournalEntry): void {
  const chain = (state.chains[event.frame] ??= { head: '', children: emptyFrontier() });
  chain.head = hash;
  if (state.status === 'running' && event.type !== 'run.resumed') state.drivenMs += Math.max(0, event.at - state.at);
  if (event.type === 'frame.returned') addLeaf(chain.children, receiptDigest(event.receipt));
  else if ('address' in event) applyToStep(state, event, state.steps[event.address]);
  else applyToRun(state, event);
  state.seq = event.seq;
  state.at = event.at;
}

function applyToRun(state: RunState, event: RunEvent): void {
  const frame = state.frames[event.frame];
  switch (event.type) {
    case 'run.started':
      state.status = 'running';
      state.startedAt = event.at;
      return;
    case 'run.resumed':
      settleLostWork(state, state.at);
      if (event.retry) reopen(state, '');
      if (event.notices) state.start = { ...state.start, notices: [...state.start.notices, ...event.notices] };
      state.status = 'running';
      state.error = undefined;
      return;
    case 'run.prepared':
      state.prepared = true;
      return;
    case 'run.granted':
      state.budget = { ...state.budget, ...event.budget };
      return;
    case 'run.stopped':
      settleLostWork(state, event.at);
      if (isFinished(event.status)) closeHolds(state, '');
      state.status = event.status;
      state.outputs = event.outputs ?? {};
      state.error = event.error;
      state.reason = event.reason;
      state.tree = event.tree;
      return;
    case 'frame.started':
      startFrame(state, event);
      return;
    case 'frame.finished':
      if (frame) frame.outcome = event.outcome;
      return;
    case 'hold.opened': {
      const owner = state.steps[event.hold.address] ?? frame;
      if (owner) owner.holds[event.hold.key] = event.hold;
      return;
    }
    default:
  }
}

function applyToStep(state: RunState, event: RunEvent, step: StepState | undefined): void {
  if (event.type === 'step.started') return startStep(state, event);
  if (event.type === 'hold.released') return release(state, event, step);
  if (event.type === 'step.steered') state.steering.push({ seq: event.seq, address: event.address, text: event.text });
  if (!step) return;
  switch (event.type) {
    case 'effect.started': {
      const starts = (step.effects[event.key]?.starts ?? 0) + 1;
      step.effects[event.key] = { kind: event.kind, starts, digest: event.digest, reserved: event.reserved };
      return;
    }
    case 'effect.finished': {
      const effect = (step.effects[event.key] ??= { kind: event.kind, starts: 0 });
      effect.reserved = undefined;
      if (!event.lost) effect.outcome = { value: event.value, error: event.error };
      if (event.usage) charge(state, step, event.usage);
      return;
    }
    case 'step.finished':
      step.finished = event.seq;
      return finishStep(state, step, event.outcome);
    case 'step.routed':
      return leaveStep(state, step, event);
    case 'step.retried':
      return reopen(state, step.address, step.retries + 1);
    case 'step.warned':
      step.warnings.push(event.message);
      if (event.ofRun) (state.warnings ??= []).push(`${step.address}: ${event.message}`);
      return;
    case 'step.logged':
      step.logged = (step.logged ?? 0) + 1;
      return;
    case 'step.heard': {
      const heard = state.steering.filter(({ seq }) => event.seqs.includes(seq));
      state.steering = state.steering.filter((words) => !heard.includes(words));
      step.effects[event.key] = { kind: 'fact', starts: 0, outcome: { value: heard.map(({ text }) => text) } };
      return;
    }
    case 'clock.set': {
      const clock = (step.clocks[event.clock] ??= { elapsedMs: 0 });
      stopClock(clock, event.at);
      if (event.ticking) clock.tickingSince = event.at;
      return;
    }
    default:
  }
}

function release(state: RunState, event: RunEvent & { type: 'hold.released' }, step: StepState | undefined): void {
  const frame = state.frames[event.frame];
  if (step) {
    step.decisions[event.key] = event.decision;
    delete step.holds[event.key];
  } else if (frame) {
    if (frame.holds[event.key]?.kind === 'max_visits') frame.grants += 1;
    if (event.decision.feedback) frame.feedback = [...frame.feedback, event.decision.feedback];
    delete frame.holds[event.key];
  }
}

function stopClock(clock: Clock, at: number): void {
  clock.elapsedMs += Math.max(0, at - (clock.tickingSince ?? at));
  clock.tickingSince = undefined;
}

/** A call that was cut short may have cost all that it reserved. Its turn is counted when it repeats. */
function settleLostWork(state: RunState, at: number): void {
  for (const step of Object.values(state.steps)) {
    for (const clock of Object.values(step.clocks)) stopClock(clock, at);
    for (const effect of Object.values(step.effects)) {
      if (effect.reserved) charge(state, step, { ...effect.reserved, agent_turns: 0 });
      effect.reserved = undefined;
    }
  }
}
