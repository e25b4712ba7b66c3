import type { StepOutcome } from '../../journal/events.ts';
import type { Step, Workflow } from '../../program/program.ts';
import { conditionFor, firstRoute, routeWhenSkipped } from '../../program/routes.ts';
import type { Route } from './report.ts';

/** The routes of each step, by its name. */
export type RouteMap = Map<string, { step: Step; routes: Route[] }>;

function routesOf(step: Step, below: string | null): Route[] {
  const { name, conditions } = step;
  // An approval goes by "approved" before anything else, so such a gate leaves nothing to "default" or "next".
  const isDecided = step.gate?.before === false && conditionFor(step, 'approved') !== undefined;
  const written = conditions
    .filter(({ result }) => !isDecided || result !== 'default')
    .map(({ result, next }) => ({ step: name, on: result, next }));
  const isSkippable = step.when !== undefined && conditionFor(step, 'skipped') === undefined;
  const skipped = isSkippable ? [{ step: name, on: 'skipped', next: routeWhenSkipped(step, below) }] : [];
  const next = step.kind === 'end' ? null : firstRoute(step.next, conditions.length > 0 ? undefined : below);
  const isShadowed = step.kind !== 'end' && (isDecided || conditionFor(step, 'default') !== undefined);
  return [...written, ...skipped, ...(next === undefined || isShadowed ? [] : [{ step: name, next }])];
}

export function routeMapOf({ steps }: Workflow): RouteMap {
  return new Map(steps.map((step, at) => [step.name, { step, routes: routesOf(step, steps[at + 1]?.name ?? null) }]));
}

function routeOn(map: RouteMap, name: string | null, ...results: (string | undefined)[]): Route | undefined {
  const { routes = [] } = map.get(name ?? '') ?? {};
  return results.map((result) => routes.find(({ on }) => on === result)).find(Boolean);
}

/** The `exhausted` routes that lead from one step to another, if any do. */
function detour(map: RouteMap, from: string | null, to: string | null): Route[] | undefined {
  const routes: Route[] = [];
  for (let at = from; at !== to; ) {
    const route = routeOn(map, at, 'exhausted');
    if (!route || routes.includes(route)) return undefined;
    routes.push(route);
    at = route.next;
  }
  return routes;
}

/** The routes by which a step with this result reached `next`. A step that merely runs again takes none. */
export function routesTaken(
  map: RouteMap,
  name: string,
  { request, result }: Pick<StepOutcome, 'request' | 'result'>,
  next: string | null,
): Route[] {
  const approval = map.get(name)?.step.gate && result !== 'fail' ? ['approved'] : [];
  const results = request === 'end' ? [undefined] : [result, ...approval, 'default', undefined];
  const isRepeat = request !== undefined && request !== 'end' && request !== 'refused';
  const route = isRepeat ? undefined : routeOn(map, name, ...results);
  const onward = route && detour(map, route.next, next);
  return route && onward ? [route, ...onward] : (detour(map, name, next) ?? []);
}
