import type { Step } from '../program/program.ts';
import { conditionFor, routeFor, routeWhenApproved, routeWhenSkipped, type Target } from '../program/routes.ts';

/** One route for each place that a step leads to, labelled with the results that go there. */
export function routesOf(step: Step, below: string | null): { next: string | null; label: string }[] {
  const routes = new Map<string | null, string[]>();
  const add = (next: Target, label: string): void => {
    if (next !== undefined) routes.set(next, [...(routes.get(next) ?? []), label]);
  };
  const addIfNew = (next: string | null, label: string): void => add(routes.has(next) ? undefined : next, label);
  for (const { result, next } of step.conditions) add(next, result === 'default' ? 'otherwise' : result);
  if (step.kind === 'end') add(null, '');
  else {
    const usual = conditionFor(step, 'default') === undefined ? routeFor(step, 'default', below) : undefined;
    add(usual, step.conditions.length > 0 ? 'otherwise' : '');
    if (step.gate && !step.gate.before) addIfNew(routeWhenApproved(step, 'pass', below), 'approved');
  }
  if (step.when !== undefined) addIfNew(routeWhenSkipped(step, below), 'skipped');
  return Array.from(routes, ([next, labels]) => ({ next, label: labels.filter(Boolean).join(', ') }));
}
