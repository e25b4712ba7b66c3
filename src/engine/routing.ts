import type { StepOutcome } from '../journal/events.ts';
import type { Failure } from '../program/errors.ts';
import type { Gate, Step } from '../program/program.ts';
import {
  conditionFor,
  firstRoute,
  routeFor,
  routeWhenApproved,
  routeWhenSkipped,
  type Target,
} from '../program/routes.ts';
import { gateAfter } from './gates.ts';
import { hold } from './holds.ts';
import type { Visit } from './run.ts';
import { feedbackFor } from './visit.ts';

const UNHELD_REJECTIONS = 3;

export interface Route {
  next: string | null;
  result: string;
  feedback: string[];
  rejections?: number;
}

interface Crossroads {
  visit: Visit;
  outcome: StepOutcome;
  below: string | null;
  /** The agent's own rejections in a row, before this visit. */
  rejections: number;
}

function cancel({ run }: Visit, reason: string): never {
  run.halt({ status: 'cancelled', reason });
  throw run.signal.reason;
}

function plus(feedback: string[], more: string | undefined): string[] {
  return more ? [...feedback, more] : feedback;
}

function onward({ visit, outcome }: Crossroads, next: string | null, result = outcome.result, said?: string): Route {
  return { next, result, feedback: plus(outcome.feedback ?? feedbackFor(visit), said) };
}

/** The step runs again, and sees all the feedback that it has had. */
function again({ visit, outcome }: Crossroads, said?: string): Route {
  return { next: visit.step.name, result: outcome.result, feedback: plus(feedbackFor(visit), said) };
}

async function holdThenAgain(at: Crossroads, kind: 'needs_input' | 'no_route' | 'truncated'): Promise<Route> {
  const { report, reason, result, request } = at.outcome;
  const { name } = at.visit.step;
  const message = {
    needs_input: `${name} needs a reply${reason ? `: ${reason}` : '.'}`,
    truncated: `The reply of ${name} was cut off at the model's output limit.`,
    no_route: request
      ? `${name} gave no result.`
      : `${name} has no condition for the result "${result}", and no "next".`,
  }[kind];
  const { feedback } = await hold(at.visit, { key: kind, kind, show: () => ({ message, report }) });
  return again(at, feedback);
}

function refused(at: Crossroads): Route {
  const { step } = at.visit;
  const next = conditionFor(step, 'rejected');
  return next === undefined ? cancel(at.visit, `${step.name} was rejected.`) : onward(at, next, 'rejected');
}

async function throughGate(at: Crossroads, gate: Gate): Promise<Route> {
  const { visit, outcome, below, rejections } = at;
  const { step } = visit;
  const { result } = outcome;
  const retreat = result === 'rejected' ? conditionFor(step, 'rejected') : undefined;
  if (retreat !== undefined && rejections < UNHELD_REJECTIONS)
    return { ...onward(at, retreat), rejections: rejections + 1 };
  const { kind, feedback } = await gateAfter(visit, gate, outcome);
  if (kind !== 'approve') return feedback ? again(at, feedback) : refused(at);
  const routedAsApproved = conditionFor(step, result) === undefined && conditionFor(step, 'approved') !== undefined;
  const overruled = result === 'rejected' || (routedAsApproved && result !== 'fail');
  return onward(at, routeWhenApproved(step, result, below), overruled ? 'approved' : result, feedback);
}

function isAgent(step: Step | undefined): boolean {
  return step?.kind === 'agent' || (step?.kind === 'for_each' && isAgent(step.body));
}

/** Where a failure with no condition of its own leads, or `false` if it fails the workflow. */
function pastFailure({ visit, outcome, below }: Crossroads): Target | false {
  const { step, frame } = visit;
  if (step.onFail === 'stop') return false;
  const byDefault = outcome.exited ? conditionFor(step, 'default') : undefined;
  if (step.onFail === 'continue')
    return firstRoute(byDefault, step.next, step.conditions.length > 0 ? undefined : below);
  if (byDefault !== undefined) return byDefault;
  return outcome.exited && isAgent(frame.steps.get(step.next ?? '')?.step) ? step.next : false;
}

/** Where a step leads, once any person has had their say; or the failure that ends its workflow. */
export async function routeOf(at: Crossroads): Promise<Route | { error: Failure }> {
  const { visit, outcome, below } = at;
  const { step } = visit;
  const { request, error, result } = outcome;
  if (request === 'end') return error ? { error } : onward(at, null);
  if (request === 'terminate')
    return cancel(visit, `${step.name} ended the run${outcome.reason ? `: ${outcome.reason}` : '.'}`);
  if (request === 'refused') return refused(at);
  if (request === 'loop') return { ...again(at), rejections: at.rejections };
  if (request === 'redo') return again(at, outcome.reason);
  if (request) return holdThenAgain(at, request);
  if (outcome.status === 'skipped') return onward(at, routeWhenSkipped(step, below));

  const onFailure = error ? conditionFor(step, 'fail') : undefined;
  if (onFailure !== undefined) return onward(at, onFailure);
  const next = error ? pastFailure(at) : routeFor(step, result, below);
  if (next === false || (error && next === null && step.onFail !== 'continue')) return { error: error as Failure };
  if (step.gate && !step.gate.before) return throughGate(at, step.gate);
  const approved = step.gate && result === 'pass' ? conditionFor(step, 'approved') : undefined;
  const target = firstRoute(next, approved);
  return target === undefined ? holdThenAgain(at, 'no_route') : onward(at, target);
}
