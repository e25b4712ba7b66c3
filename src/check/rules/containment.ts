import type { Body } from '../body.ts';
import { conductOf } from '../contract/conduct.ts';
import { together, uncacheable } from '../contract/effects.ts';
import { refuse } from '../findings.ts';
import { type Call, positionOf, type Unit } from '../unit.ts';

export const CACHE_HINT =
  'Remove "cache", or move the part that only reads into a workflow of its own and cache that call.';

/** A cached call has no effect but its result. A gate on the call itself is outside what is cached. */
export function checkCaching({ world, unit }: Body): void {
  for (const node of unit.nodes.filter(({ callee }) => callee)) {
    const { step, callee } = node;
    if (step.kind !== 'call' || !step.cache || !callee?.summary) continue;
    const narrowed = together(conductOf(world, unit).ofSteps.get(node) ?? []);
    const { effects, traits } = conductOf(world, callee);
    const reason = uncacheable({ ...narrowed, person: effects.person }, traits);
    if (!reason) continue;
    const message = `${callee.source.name} cannot be cached, as it ${reason}.`;
    refuse(unit, 'COMP-005', positionOf(step, 'cache'), message, CACHE_HINT);
  }
}

function framesOf(call: Call | undefined): number {
  return call?.callee.summary?.frames ?? 0;
}

function deepestCall({ calls }: Unit): Call | undefined {
  return calls.reduce<Call | undefined>((a, b) => (framesOf(b) > framesOf(a) ? b : a), undefined);
}

/** Gives the frames that the workflow needs. Only the first one that is too deep is refused, and not its callers too. */
export function checkDepth({ unit, world }: Body): number {
  const call = deepestCall(unit);
  const frames = framesOf(call) + 1;
  const { max_call_frames: limit } = world.sources.settings.limits;
  if (call && frames === limit + 1) {
    const chain = [unit.source.name];
    for (let next: Call | undefined = call; next && chain.length < frames; next = deepestCall(next.callee))
      chain.push(next.callee.source.name);
    const hint = 'Flatten the calls, or raise "limits.max_call_frames" in the config.';
    refuse(unit, 'SEC-003', call.at, `Calls are nested more than ${limit} deep: ${chain.join(' → ')}.`, hint);
  }
  return frames;
}
