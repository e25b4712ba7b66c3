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

/** One way to leave a step. */
export interface Exit {
  to: string | null;
  /** Each of these leaves this way. */
  results: string[];
  leaves: typeof UNSET | typeof BLANK | typeof SET;
  /** No person was asked, though the step may have a gate. */
  unheld?: boolean;
  /** It ends the workflow as failed. */
  fails?: boolean;
  /** It can happen, so types allow for it, but a warning would be noise. */
  rare?: boolean;
}

interface Surroundings {
  below: string | null;
  /** The results that its work may give, less the engine's own. */
  results: string[];
  isAgent: (name: string) => boolean;
}

export function hasGateAfter({ gate }: StepSyntax): boolean {
  return gate !== undefined && !gate.before;
}

type Marks = Pick<Exit, 'unheld' | 'fails' | 'rare'>;

const USUAL: Marks = {};
const RARE: Marks = { rare: true };
const UNHELD: Marks = { unheld: true };

function add(exits: Exit[], to: Target, results: string[], leaves: Exit['leaves'], marks = USUAL): void {
  if (to !== undefined) exits.push({ to, results, leaves, unheld: marks.unheld, fails: marks.fails, rare: marks.rare });
}

function addForResult(exits: Exit[], step: StepSyntax, result: string, below: string | null): void {
  const approved = step.gate && conditionFor(step, 'approved');
  if (hasGateAfter(step)) {
    const overruled = result === 'rejected' || (approved !== undefined && conditionFor(step, result) === undefined);
    add(exits, routeWhenApproved(step, result, below), [overruled ? 'approved' : result], SET);
    if (result === 'rejected') add(exits, conditionFor(step, result), [result], SET, UNHELD);
    return;
  }
  const to = firstRoute(routeFor(step, result, below), result === 'pass' ? approved : undefined);
  // With no route the run holds, and a resume visits the step again.
  if (to === undefined) add(exits, step.name, [result], SET, RARE);
  else add(exits, to, [result], SET, { fails: to === null && result === 'fail' && step.onFail !== 'continue' });
}

function addForFailure(exits: Exit[], step: StepSyntax, { below, isAgent }: Surroundings): void {
  const goesOn = step.onFail === 'continue';
  // Most steps have no way on from a failure.
  if (!goesOn && !step.next && step.conditions.length === 0) return;
  const routed = conditionFor(step, 'fail');
  const onward = goesOn ? firstRoute(step.next, step.conditions.length > 0 ? undefined : below) : undefined;
  const leave = (past: Target, leaves: Exit['leaves'], rare?: boolean): void => {
    const held = hasGateAfter(step) && (past !== undefined || goesOn);
    const to = firstRoute(routed, held ? routeWhenApproved(step, 'fail', below) : past);
    add(exits, to, ['fail'], leaves, { rare, unheld: routed !== undefined, fails: to === null && !goesOn });
  };
  if (step.kind !== 'script' && step.kind !== 'broken') return leave(onward, UNSET);
  const helper = step.next && isAgent(step.next) ? step.next : undefined;
  leave(step.onFail === 'stop' ? undefined : firstRoute(conditionFor(step, 'default'), onward, helper), BLANK);
  leave(onward, UNSET, true);
}

/** Every way that the engine may leave a step, but for `exhausted`, which is a way of arriving. */
export function exitsOf(step: StepSyntax, around: Surroundings): Exit[] {
  const { below, results } = around;
  const exits: Exit[] = [];
  if (step.kind === 'end') add(exits, null, PASS, SET, { fails: step.status === 'failed' });
  else {
    const areAlike = step.conditions.length === 0 && !step.gate && results.length > 0 && !results.includes('fail');
    if (areAlike) add(exits, routeFor(step, 'pass', below), results, SET);
    else for (const result of results) addForResult(exits, step, result, below);
    addForFailure(exits, step, around);
  }
  if (step.when !== undefined) add(exits, routeWhenSkipped(step, below), ['skipped'], BLANK, UNHELD);
  if (step.gate) add(exits, conditionFor(step, 'rejected'), ['rejected'], step.gate.before ? BLANK : SET);
  // An agent may ask for another visit, and a person may send gated work back.
  if ((step.kind === 'agent' && !step.javascript) || hasGateAfter(step)) {
    add(exits, step.name, PASS, step.returns ? UNSET : SET, RARE);
  }
  return exits;
}
