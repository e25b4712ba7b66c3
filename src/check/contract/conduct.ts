import { recalled } from '../forgetting.ts';
import type { Conduct, Unit, World } from '../unit.ts';
import { effectsOf } from './effects.ts';
import { guaranteesOf, traitsOf } from './guarantees.ts';

/**
 * What a workflow that has been checked, or is being checked, may do. Few rules ask, so it is worked out only now.
 * Callees come first in `pending`, so nothing recurses.
 */
export function conductOf(world: World, unit: Unit): Conduct {
  for (const one of world.pending.splice(0)) {
    const body = recalled(world, one);
    const { effects, ofSteps } = effectsOf(body);
    const traits = traitsOf(body);
    one.conduct = { effects, ofSteps, traits, guarantees: guaranteesOf(body, effects, traits) };
  }
  return unit.conduct as Conduct;
}
