import type { StepSyntax } from '../../language/syntax.ts';
import {
  conditionFor,
  firstRoute,
  routeFor,
  routeWhenApproved,
  routeWhenSkipped,
  type Target,
} from '../../program/routes.ts';

/** Stands for any text among a step's results. */
export const ANY_RESULT = '*';

export const PASS = ['pass'];

/** What a visit leaves: nothing, a value not of its type (`null`, or a failed command's output), or its value. */
const UNSET = 0;
export const BLANK = 1;
export const SET = 2;

export type Leaves = typeof UNSET | typeof BLANK | typeof SET;

interface Marks {
  /** No person was asked, though the step may have a gate. */
  unheld?: boolean;
  /** It ends the workflow as failed. */
  fails?: boolean;
  /** It can happen, so types allow for it, but a warning would be noise. */
  rare?: boolean;
}

/** Is told of one way to leave a step, which each of `results` takes. With no target, there is no such way. */
export type Exit = (to: Target, results: string[], leaves: Leaves, marks: Marks) => void;

interface Surroundings {
  below: string | null;
  /** The results that its work may give, less the engine's own. */
  results: string[];
  isAgent: (name: string) => boolean;
}

export function hasGateAfter({ gate }: StepSyntax): boolean {
  return gate !== undefined && !gate.before;
}

const USUAL: Marks = {};
const RARE: Marks = { rare: true };
const UNHELD: Marks = { unheld: true };

function addForResult(exit: Exit, step: StepSyntax, result: string, below: string | null): void {
  const approved = step.gate && conditionFor(step, 'approved');
  if (hasGateAfter(step)) {
    const overruled = result === 'rejected' || (approved !== undefined && conditionFor(step, result) === undefined);
    exit(routeWhenApproved(step, result, below), [overruled ? 'approved' : result], SET, USUAL);
    if (result === 'rejected') exit(conditionFor(step, result), [result], SET, UNHELD);
    return;
  }
  const to = firstRoute(routeFor(step, result, below), result === 'pass' ? approved : undefined);
  // With no route the run holds, and a resume visits the step again.
  if (to === undefined) exit(step.name, [result], SET, RARE);
  else exit(to, [result], SET, { fails: to === null && result === 'fail' && step.onFail !== 'continue' });
}

function addForFailure(exit: Exit, step: StepSyntax, { below, isAgent }: Surroundings): void {
  const goesOn = step.onFail === 'continue';
  const routed = conditionFor(step, 'fail');
  const onward = goesOn ? firstRoute(step.next, step.conditions.length > 0 ? undefined : below) : undefined;
  const leave = (past: Target, leaves: Leaves, rare?: boolean): void => {
    const held = hasGateAfter(step) && (past !== undefined || goesOn);
    const to = firstRoute(routed, held ? routeWhenApproved(step, 'fail', below) : past);
    exit(to, ['fail'], leaves, { rare, unheld: routed !== undefined, fails: to === null && !goesOn });
  };
  if (step.kind !== 'script' && step.kind !== 'broken') return leave(onward, UNSET);
  const helper = step.next && isAgent(step.next) ? step.next : undefined;
  leave(step.onFail === 'stop' ? undefined : firstRoute(conditionFor(step, 'default'), onward, helper), BLANK);
  leave(onward, UNSET, true);
}

/** Every way that the engine may leave a step, but for `exhausted`, which is a way of arriving. */
export function eachExit(step: StepSyntax, around: Surroundings, exit: Exit): void {
  const { below, results } = around;
  if (step.kind === 'end') exit(null, PASS, SET, { fails: step.status === 'failed' });
  else {
    const areAlike = step.conditions.length === 0 && !step.gate && results.length > 0 && !results.includes('fail');
    if (areAlike) exit(routeFor(step, 'pass', below), results, SET, USUAL);
    else for (const result of results) addForResult(exit, step, result, below);
    // Most steps have no way on from a failure.
    if (step.onFail === 'continue' || step.next || step.conditions.length > 0) addForFailure(exit, step, around);
  }
  if (step.when !== undefined) exit(routeWhenSkipped(step, below), ['skipped'], BLANK, UNHELD);
  if (step.gate) exit(conditionFor(step, 'rejected'), ['rejected'], step.gate.before ? BLANK : SET, USUAL);
  // An agent may ask for another visit, and a person may send gated work back.
  if ((step.kind === 'agent' && !step.javascript) || hasGateAfter(step)) {
    exit(step.name, PASS, step.returns ? UNSET : SET, RARE);
  }
}
