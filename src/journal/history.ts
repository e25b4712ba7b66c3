import { steeringText } from '../program/template.ts';
import type { Context, JournalEntry, RunEvent, StepOutcome, ToolCall } from './events.ts';
import { apply } from './fold.ts';
import { SUBMITTED_SCRIPT } from './fold-steps.ts';
import { openHolds, type RunState, type StepState } from './state.ts';
import { usageView } from './summary.ts';
import type { StepDetail, StepSummary } from './views.ts';

interface Past {
  /** The fold's own record, which stays as it was when the fold forgets it. */
  step: StepState;
  startedMs: number;
  endedMs: number;
  /** Whether all the work inside it was reused, if it has any. */
  reusedInside?: boolean;
}

/** Every step that a run has started, and the whole story of the one in `focus`. */
export interface History {
  state: RunState;
  steps: Map<string, Past>;
  focus?: string;
  context?: Context;
  /** What people said to its agent after the context was put together. */
  heard?: string[];
  outcome?: StepOutcome;
  script?: StepDetail['script'];
  log?: string[];
  calls: Map<string, ToolCall | undefined>;
  decisions: StepDetail['decisions'];
}

export function emptyHistory(state: RunState, focus?: string): History {
  return { state, steps: new Map(), focus, calls: new Map(), decisions: [] };
}

export function remember(history: History, entry: JournalEntry): void {
  const { state, steps } = history;
  const { event } = entry;
  apply(state, entry);
  const step = 'address' in event ? state.steps[event.address] : undefined;
  if (!step) return;
  if (event.type === 'step.started') steps.set(step.address, { step, startedMs: state.drivenMs, endedMs: 0 });
  if (step.address === history.focus) rememberFocus(history, event, step);
  const past = steps.get(step.address);
  if (event.type !== 'step.finished' || !past) return;
  const { status, result, error, reused } = event.outcome;
  past.endedMs = state.drivenMs;
  // Values and reports are dropped, so that memory does not grow with them.
  step.outcome = { status, result, error, reused: reused ?? past.reusedInside };
  const above = steps.get(step.above ?? '');
  if (above && above.step.kind !== 'agent' && status !== 'skipped' && step.kind !== 'end') {
    above.reusedInside = (above.reusedInside ?? true) && step.outcome.reused === true;
  }
}

function rememberFocus(history: History, event: RunEvent, step: StepState): void {
  if (event.type === 'step.finished') history.outcome = event.outcome;
  if (event.type === 'step.logged') (history.log ??= []).push(event.kind === 'log' ? event.text : `# ${event.text}`);
  if (event.type === 'step.heard') {
    const words = step.effects[event.key]?.outcome?.value as string[];
    (history.heard ??= []).push(...words.map(steeringText));
  }
  if (event.type === 'hold.released') {
    history.decisions.push({ ...event.decision, at: new Date(event.at).toISOString(), digest: event.digest });
  }
  if (event.type !== 'effect.started' && event.type !== 'effect.finished') return;
  const value = event.type === 'effect.finished' ? event.value : undefined;
  if (event.kind === 'tool') history.calls.set(`${step.attempt}:${event.key}`, value as ToolCall | undefined);
  if (step.kind === 'javascript' && event.key === SUBMITTED_SCRIPT) history.script = value as History['script'];
  if (event.kind === 'context' && event.key === 'context' && value)
    [history.context, history.heard] = [value as Context, []];
}

/** The steps that wait at a hold, with those around them. */
export function heldSteps(state: RunState): Set<string> {
  const held = new Set<string>();
  for (const { address } of openHolds(state)) {
    for (let step = state.steps[address]; step; step = state.steps[step.above ?? '']) held.add(step.address);
  }
  return held;
}

export function stepSummary({ step, startedMs, endedMs }: Past, state: RunState, held: Set<string>): StepSummary {
  const { outcome } = step;
  const stopped = state.status === 'failed' || state.status === 'succeeded' || !state.steps[step.address];
  const unfinished = stopped ? 'cancelled' : held.has(step.address) ? 'held' : state.status;
  return {
    address: step.address,
    kind: step.kind,
    phase: step.phase,
    status: outcome?.status ?? unfinished,
    result: outcome?.result ?? null,
    reused: outcome?.reused ?? false,
    attempts: step.attempt,
    duration_ms: (outcome ? endedMs : state.drivenMs) - startedMs,
    usage: usageView(step.usage),
    warnings: step.warnings,
    error: outcome?.error,
  };
}

export function stepSummaries({ state, steps }: History): StepSummary[] {
  const held = heldSteps(state);
  return Array.from(steps.values(), (past) => stepSummary(past, state, held));
}

export function stepDetail(history: History): StepDetail | undefined {
  const { state, context, outcome } = history;
  const past = history.steps.get(history.focus ?? '');
  if (!past) return undefined;
  return {
    ...stepSummary(past, state, heldSteps(state)),
    prompt: context && [...context.system, ...context.user, ...(history.heard ?? [])].join('\n\n'),
    complexity: context?.tier,
    report: outcome?.report,
    value: outcome?.value,
    script: history.script,
    log: history.log,
    calls: [...history.calls.values()].filter((call) => call !== undefined),
    decisions: history.decisions,
  };
}
