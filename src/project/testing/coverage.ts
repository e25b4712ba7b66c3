import type { RunEvent, StepOutcome } from '../../journal/events.ts';
import type { Program, Workflow } from '../../program/program.ts';
import type { Coverage, Route } from './report.ts';
import { type RouteMap, routeMapOf, routesTaken } from './routes.ts';

interface Frame {
  map: RouteMap;
  /** Its latest step, until it has left it. */
  step?: { address: string; name: string; outcome?: StepOutcome };
}

const identity = (name: string, hash: string): string => `${name} ${hash}`;

/** Which routes the tests took, over all their runs. */
export class RouteTally {
  readonly #maps = new Map<string, RouteMap>();
  readonly #reported = new Map<string, string>();
  readonly #taken = new Set<Route>();

  #add(workflow: Workflow, isReported: boolean): void {
    const key = identity(workflow.name, workflow.contract.hash);
    if (!this.#maps.has(key)) this.#maps.set(key, routeMapOf(workflow));
    if (isReported) this.#reported.set(key, workflow.name);
  }

  /** A built-in or remote workflow is reported on only where it is the one under test. */
  include({ root, workflows }: Program): void {
    for (const [key, workflow] of Object.entries(workflows)) {
      this.#add(workflow, key === root || (workflow.origin === 'author' && !key.startsWith('builtin:')));
    }
  }

  #leave(frame: Frame, result: string, next: string | null): void {
    const { map, step } = frame;
    const routes = step ? routesTaken(map, step.name, { request: step.outcome?.request, result }, next) : [];
    for (const route of routes) this.#taken.add(route);
    frame.step = undefined;
  }

  /** A listener for one run. */
  watch(): (event: RunEvent) => void {
    const frames = new Map<string, Frame>();
    return (event) => {
      if (event.type === 'frame.started') {
        const map = this.#maps.get(identity(event.workflow, event.hash));
        if (map) frames.set(event.frame, { map });
      }
      const frame = frames.get(event.frame);
      if (!frame) return;
      const { step, map } = frame;
      if (event.type === 'step.started' && !event.parent) frame.step = { address: event.address, name: event.name };
      else if (event.type === 'step.finished' && event.address === step?.address) step.outcome = event.outcome;
      else if (event.type === 'step.routed') this.#leave(frame, event.result, event.next);
      else if (event.type === 'frame.finished' && step?.outcome) {
        // A route that ends its workflow as failed leaves no event of its own.
        const isRouted = map.get(step.name)?.routes.some(({ on }) => on === 'fail');
        if (isRouted || step.outcome.request === 'end') this.#leave(frame, step.outcome.result, null);
      }
    };
  }

  report(): Coverage[] {
    const all = Array.from(this.#reported, ([key, workflow]) => {
      const routes = [...(this.#maps.get(key)?.values() ?? [])].flatMap((entry) => entry.routes);
      return { workflow, routes: routes.length, missed: routes.filter((route) => !this.#taken.has(route)) };
    });
    return all.sort((a, b) => (a.workflow < b.workflow ? -1 : 1));
  }
}
