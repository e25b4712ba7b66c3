import { jointly, narrow } from '../../program/authority.ts';
import type { Binding, CallStep, Source, Workflow } from '../../program/program.ts';
import type { Json, JsonObject } from '../../schema/json.ts';
import { bindCommand, deferredBy, inputOf } from '../inputs.ts';
import type { Deferred, Visit } from '../run.ts';
import { admitInputs, lessLeftOut } from '../signature.ts';

/** The author wrote the program's name, whatever its arguments are. */
function namesItsProgram(source: Source): boolean {
  return source.kind === 'value' || (source.kind === 'list' && source.items[0]?.kind === 'value');
}

/** A command goes on as a command: its argv is fixed here, and it runs where it is consumed. */
async function commandFrom(visit: Visit<CallStep>, binding: Binding): Promise<Deferred | Json> {
  const { source, required } = binding;
  const forwarded =
    source.kind === 'ref' ? source.refs.map((reference) => deferredBy(visit, reference)).find(Boolean) : undefined;
  if (forwarded) {
    return {
      ...forwarded,
      authority: jointly(forwarded.authority, visit.authority),
      required: required && forwarded.required,
    };
  }
  const written = await bindCommand(visit, binding);
  if (written) return written;
  const value = await inputOf(visit, binding);
  if (!Array.isArray(value)) return value;
  const chosen = visit.calledByModel || !namesItsProgram(source);
  return {
    argv: value as string[],
    authority: chosen ? narrow(visit.authority, { origin: 'model' }) : visit.authority,
    required,
  };
}

function isDeferred(bound: Deferred | Json): bound is Deferred {
  return typeof bound === 'object' && bound !== null && 'authority' in bound && Array.isArray(bound.argv);
}

/** The commands among a workflow's valid inputs. `bound` has those that a call has bound itself. */
export function commandsIn(
  workflow: Workflow,
  inputs: JsonObject,
  authority: Deferred['authority'],
  bound = new Map<string, Deferred>(),
): Map<string, Deferred> {
  const given = workflow.inputs.filter(({ kind, name }) => kind === 'exec' && Array.isArray(inputs[name]));
  return new Map(
    given.map(({ name, required, default: fallback }) => {
      const command = bound.get(name) ?? { argv: inputs[name] as string[], authority, required: true };
      return [name, { ...command, required: command.required && (required || fallback !== undefined) }];
    }),
  );
}

export async function argumentsOf(
  visit: Visit<CallStep>,
  callee: Workflow,
): Promise<{ inputs: JsonObject; bound: Map<string, Deferred> }> {
  const given: JsonObject = {};
  const bound = new Map<string, Deferred>();
  for (const binding of visit.step.inputs) {
    const isCommand = callee.inputs.some(({ name, kind }) => name === binding.name && kind === 'exec');
    const value = isCommand ? await commandFrom(visit, binding) : await inputOf(visit, binding);
    if (isCommand && isDeferred(value)) bound.set(binding.name, value);
    given[binding.name] = bound.get(binding.name)?.argv ?? (value as Json);
  }
  return { inputs: admitInputs(callee, lessLeftOut(given, callee.contract.inputs)), bound };
}
