import type { Authority, Permits } from '../../program/authority.ts';
import type { Binding, CallStep, Input } from '../../program/program.ts';
import { readsInput } from '../../program/when.ts';
import { conductOf } from '../contract/conduct.ts';
import { uncacheable } from '../contract/effects.ts';
import { refuse } from '../findings.ts';
import { isOpen } from '../references.ts';
import type { Block, Unit, World } from '../unit.ts';
import { CACHE_HINT } from './containment.ts';
import { bindingMisfit, misfit } from './fit.ts';

/** The call that a generated workflow is checked for. `depth` counts the frames above it. */
export interface Arrival {
  step: CallStep;
  authority: Authority;
  depth: number;
}

const ALL_BUT_SECRETS: Permits = { read: true, write: true, exec: true, net: true, tools: true, secrets: [] };

export function ceilingsOn({ authority }: Arrival): Block[] {
  const fix = 'A workflow that a model wrote gets no secrets. Use the secret in a step of its caller.';
  const blocks = authority.permits.map((permits) => ({ permits, owner: 'its caller' }));
  return [{ permits: ALL_BUT_SECRETS, owner: 'a generated workflow', fix }, ...blocks];
}

/** The caller's types are gone by now, so only a constant is held to the input's. Validation does the rest. */
function checkBinding(unit: Unit, { source }: Binding, { name, kind, schema }: Input, at: number): void {
  const isValue = source.kind === 'text' || (source.kind === 'value' && !Array.isArray(source.value));
  const problem = source.kind === 'value' ? bindingMisfit(source, {}, schema) : undefined;
  if (kind === 'exec' ? isValue : source.kind === 'exec') {
    const other = kind === 'exec' ? 'str' : 'exec';
    refuse(
      unit,
      'WIRE-002',
      at,
      `The caller binds the input "${name}" as "${other}".`,
      `Declare it with "kind: ${other}".`,
    );
  } else if (problem) {
    refuse(
      unit,
      'COMP-004',
      at,
      `The input "${name}" cannot take what the caller binds: ${problem}.`,
      'Correct its "type".',
    );
  }
}

/** What would have been checked at the call, had the file been there. The findings stand in the new file. */
export function checkArrival(world: World, unit: Unit, { step, depth }: Arrival): void {
  const { syntax, summary } = unit;
  if (!syntax || !summary || syntax.damaged.anywhere) return;
  const { contract } = summary.workflow;
  const bindings = new Map(step.inputs.map((binding) => [binding.name, binding]));
  for (const input of syntax.inputs) {
    const { name, required, at } = input;
    const binding = bindings.get(name);
    bindings.delete(name);
    if (binding) checkBinding(unit, binding, input, at);
    else if (required)
      refuse(unit, 'WIRE-001', at, `The caller does not bind the input "${name}".`, 'Remove it, or give it a default.');
  }
  for (const name of isOpen(contract.inputs) ? [] : bindings.keys()) {
    if (readsInput(step.when, name)) continue;
    refuse(
      unit,
      'WIRE-001',
      syntax.at.inputs ?? 0,
      `The caller binds "${name}", which is not an input here.`,
      'Declare it under "inputs".',
    );
  }
  const problem = step.returns && misfit(contract.outputs, step.returns);
  if (problem) {
    refuse(
      unit,
      'COMP-004',
      syntax.at.outputs ?? 0,
      `The outputs do not fit the caller's "returns": ${problem}.`,
      'Correct "outputs".',
    );
  }
  const { effects, traits } = conductOf(world, unit);
  const reason = step.cache && uncacheable(effects, traits);
  if (reason) refuse(unit, 'COMP-005', 0, `The caller caches this workflow, but it ${reason}.`, CACHE_HINT);
  const { max_call_frames: limit } = world.sources.settings.limits;
  if (summary.frames <= limit && depth + summary.frames > limit) {
    const message = `With the ${depth} frames above it, calls are nested more than ${limit} deep.`;
    refuse(unit, 'SEC-003', 0, message, 'Flatten the calls, or raise "limits.max_call_frames" in the config.');
  }
}
