import type { Authority, Permits } from '../../program/authority.ts';
import { DELEGATING_TOOLS, type Step } from '../../program/program.ts';
import type { Place } from '../run.ts';
import type { Beneath } from './machine.ts';

const NO_WRITING: Permits = { read: true, write: [], exec: true, net: true, tools: true, secrets: true };

/** A step as it may run beneath a script, and its authority there. */
export function beneathScript(place: Place, step: Step, { isolated }: Beneath): { step: Step; authority: Authority } {
  const reads = isolated && !(step.kind === 'agent' && step.isolation);
  const permits = place.authority.permits.filter((block) => !isolated || block !== NO_WRITING);
  const authority = { ...place.authority, permits: reads ? [...permits, NO_WRITING] : permits };
  if (step.kind !== 'agent') return { step, authority };
  // A script keeps its tools, which are only the most that its agents may have.
  const strips = reads && !step.javascript;
  const tools = step.tools.filter(
    (name) => !DELEGATING_TOOLS.includes(name) && !(strips && place.frame.program.tools[name]?.needs === 'write'),
  );
  return { step: { ...step, tools, writes: step.writes && !strips }, authority };
}
