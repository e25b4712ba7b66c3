import type { RunStart } from '../../journal/events.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Store } from '../../store/store.ts';

export type TakeOff = (implementation: string) => Promise<() => Promise<void>>;

const landed = async (): Promise<void> => {};

/** Keeps the implementations that one run is in, however many of its frames are in each. */
export function flightsOf(store: Store, start: Pick<RunStart, 'run' | 'context' | 'implemented'>): TakeOff {
  const { run, context, implemented } = start;
  const frames = new Map<string, number>();
  const count = (implementation: string, change: number): number => {
    frames.set(implementation, (frames.get(implementation) ?? 0) + change);
    return frames.get(implementation) as number;
  };
  return async (implementation) => {
    const workflow = implementation.split('@')[0] as string;
    if (!implemented.includes(workflow)) return landed;
    const flight = { context, workflow, implementation, run };
    count(implementation, 1);
    const other = await store.takeOff(flight);
    if (other) {
      count(implementation, -1);
      throw new HeddleError(
        'IMPL-001',
        `${implementation} cannot start while ${other.implementation} is in flight in the run ${other.run}. ` +
          'Finish or cancel that run first. A new run can also be given another context, with --context.',
      );
    }
    return async () => {
      if (count(implementation, -1) === 0) await store.land(flight);
    };
  };
}
