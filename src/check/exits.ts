import type { StepSyntax } from '../language/syntax.ts';
import {
  conditionFor,
  firstRoute,
  routeFor,
  routeWhenApproved,
  routeWhenSkipped,
  type Target,
} from '../program/routes.ts';

/** Stands for any text among a step's results. */
export const ANY_RESULT = '*';

/** What a visit leaves: nothing, a value not of its type (`null`, or a failed command's output), or its value. */
const UNSET = 0;
export const BLANK = 1;
export const SET = 2;

/** One way to leave a step. */
export interface Exit {
  to: string | null;
  result: string;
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

function exit(to: Target, rest: Omit<Exit, 'to'>): Exit[] {
  return to === undefined ? [] : [{ to, ...rest }];
}

function onResult(step: StepSyntax, result: string, below: string | null): Exit[] {
  const approved = conditionFor(step, 'approved');
  if (!hasGateAfter(step)) {
    const to = firstRoute(routeFor(step, result, below), step.gate && result === 'pass' ? approved : undefined);
    // With no route the run holds, and a resume visits the step again.
    if (to === undefined) return exit(step.name, { result, leaves: SET, rare: true });
    return exit(to, { result, leaves: SET, fails: to === null && result === 'fail' && step.onFail !== 'continue' });
  }
  const overruled = result === 'rejected' || (approved !== undefined && conditionFor(step, result) === undefined);
  return [
    ...exit(routeWhenApproved(step, result, below), { result: overruled ? 'approved' : result, leaves: SET }),
    ...exit(result === 'rejected' ? conditionFor(step, result) : undefined, { result, leaves: SET, unheld: true }),
  ];
}

function onFailure(step: StepSyntax, { below, isAgent }: Surroundings): Exit[] {
  const goesOn = step.onFail === 'continue';
  const routed = conditionFor(step, 'fail');
  const onward = goesOn ? firstRoute(step.next, step.conditions.length > 0 ? undefined : below) : undefined;
  const leave = (past: Target, leaves: Exit['leaves'], rare?: boolean): Exit[] => {
    const held = hasGateAfter(step) && (past !== undefined || goesOn);
    const to = firstRoute(routed, held ? routeWhenApproved(step, 'fail', below) : past);
    return exit(to, { result: 'fail', leaves, rare, unheld: routed !== undefined, fails: to === null && !goesOn });
  };
  if (step.kind !== 'script' && step.kind !== 'broken') return leave(onward, UNSET);
  const helper = step.next && isAgent(step.next) ? step.next : undefined;
  const exited = step.onFail === 'stop' ? undefined : firstRoute(conditionFor(step, 'default'), onward, helper);
  return [...leave(exited, BLANK), ...leave(onward, UNSET, true)];
}

/** Every way that the engine may leave a step, but for `exhausted`, which is a way of arriving. */
export function exitsOf(step: StepSyntax, around: Surroundings): Exit[] {
  const { below, results } = around;
  const exits =
    step.kind === 'end'
      ? exit(null, { result: 'pass', leaves: SET, fails: step.status === 'failed' })
      : [...results.flatMap((result) => onResult(step, result, below)), ...onFailure(step, around)];
  if (step.when !== undefined) {
    exits.push({ to: routeWhenSkipped(step, below), result: 'skipped', leaves: BLANK, unheld: true });
  }
  if (step.gate) {
    exits.push(...exit(conditionFor(step, 'rejected'), { result: 'rejected', leaves: step.gate.before ? BLANK : SET }));
  }
  // An agent may ask for another visit, and a person may send gated work back.
  if ((step.kind === 'agent' && !step.javascript) || hasGateAfter(step)) {
    exits.push({ to: step.name, result: 'pass', leaves: step.returns ? UNSET : SET, rare: true });
  }
  return exits;
}
