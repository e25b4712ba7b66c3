import type { Step } from './program.ts';

/** A step's name, `null` for the end of the workflow, or `undefined` where there is no such route. */
export type Target = string | null | undefined;

type Routed = Pick<Step, 'next' | 'conditions' | 'gate'>;

/** Results that only the engine gives. */
export const ENGINE_RESULTS = new Set(['default', 'fail', 'skipped', 'exhausted']);

export function conditionFor(step: Routed, result: string): Target {
  const { conditions } = step;
  return conditions.length === 0 ? undefined : conditions.find((condition) => condition.result === result)?.next;
}

/** Unlike `??`, this lets `null` stand, since ending the workflow is a route. */
export function firstRoute(...targets: Target[]): Target {
  return targets.find((target) => target !== undefined);
}

/** Where a result leads when no gate is in the way. `below` is the next step in the file. */
export function routeFor(step: Routed, result: string, below: string | null): Target {
  if (step.conditions.length === 0) return step.next === undefined ? below : step.next;
  return firstRoute(conditionFor(step, result), conditionFor(step, 'default'), step.next);
}

export function routeWhenSkipped(step: Routed, below: string | null): string | null {
  return firstRoute(conditionFor(step, 'skipped'), step.next, below) ?? null;
}

export function routeWhenApproved(step: Routed, result: string, below: string | null): string | null {
  const ownRoute = result === 'rejected' || result === 'fail' ? undefined : conditionFor(step, result);
  return firstRoute(ownRoute, conditionFor(step, 'approved'), conditionFor(step, 'default'), step.next, below) ?? null;
}

/** The results that an agent is offered, and whether it has to give one. */
export function verdictsOf(step: Routed): { options: string[]; required: boolean } {
  const keys = step.conditions.map(({ result }) => result).filter((result) => !ENGINE_RESULTS.has(result));
  if (keys.length === 0) return { options: ['approved', 'rejected'], required: false };
  const takesOther = firstRoute(conditionFor(step, 'default'), step.next) !== undefined;
  const gated = step.gate !== undefined && !step.gate.before;
  return { options: [...new Set(takesOther ? [...keys, 'other'] : keys)], required: !gated };
}
