import { INPUT_PREFIX } from '../journal/fold-steps.ts';
import { jointly } from '../program/authority.ts';
import { HeddleError } from '../program/errors.ts';
import type { Binding } from '../program/program.ts';
import { DEFAULT_COMMAND_MINUTES } from '../program/settings.ts';
import { type Reference, unavailable } from '../program/template.ts';
import type { Json, JsonObject } from '../schema/json.ts';
import { complaint, hasFailed, lessTrailingNewlines } from './commands.ts';
import { effect, idempotencyKey } from './effects.ts';
import { fieldAt, lookUp, type Reader, renderAll, Unavailable, valueOf } from './references.ts';
import type { Deferred, Visit } from './run.ts';

/** Runs an `exec` input for the step that consumes it. The journal makes that once for each visit. */
async function provide(visit: Visit, name: string, deferred: Deferred): Promise<string> {
  const { argv, trusted } = deferred;
  const { run, signal } = visit;
  const key = `${INPUT_PREFIX}${name}`;
  const authority = jointly(deferred.authority, visit.authority);
  const command = {
    argv,
    authority,
    trusted,
    timeoutMinutes: DEFAULT_COMMAND_MINUTES,
    key: idempotencyKey(visit, key),
  };
  try {
    return await effect(visit, { key, kind: 'command', label: name, input: argv }, async () => {
      const answer = run.host.standIns?.command(visit.node.address, key);
      const result = answer ?? (await visit.workspace.run(command, { signal, separate: true }));
      if (hasFailed(result)) throw new HeddleError('RUN-003', complaint('Its command', result));
      return lessTrailingNewlines(result.stdout ?? '');
    });
  } catch (thrown) {
    const { message } = run.failureOf(thrown);
    signal.throwIfAborted();
    if (!deferred.required) return unavailable(`${name}: ${message}`);
    throw new HeddleError('RUN-003', `The input ${name} is unavailable. ${message}`);
  }
}

/** The command that a reference stands for, if it names an `exec` input of the frame. */
export function deferredBy(visit: Visit, [root, name = '']: Reference): Deferred | undefined {
  return root === 'input' ? visit.frame.commands.get(name) : undefined;
}

function frameReader(visit: Visit, required = true): Reader {
  return (reference) => {
    const deferred = deferredBy(visit, reference);
    if (!deferred) return lookUp(visit, reference);
    return provide(visit, `input.${reference[1]}`, { ...deferred, required: required && deferred.required });
  };
}

/** The command that an `exec` binding names, with the authority of the step that binds it. */
export async function bindCommand(visit: Visit, binding: Binding): Promise<Deferred | undefined> {
  const { source, required } = binding;
  if (source.kind !== 'exec') return undefined;
  const argv = await renderAll(source.argv, frameReader(visit));
  return { argv, authority: visit.authority, trusted: source.trusted, required };
}

/** The value of one of a step's inputs. `instead` stands in for an optional one that is not there. */
export async function inputOf(visit: Visit, binding: Binding, instead?: (detail: string) => Json): Promise<Json> {
  try {
    if (binding.source.kind !== 'exec') {
      return await valueOf(visit, binding.source, frameReader(visit, binding.required));
    }
    return await provide(visit, binding.name, (await bindCommand(visit, binding)) as Deferred);
  } catch (error) {
    if (binding.required || !(error instanceof Unavailable)) throw error;
    return instead?.(error.detail) ?? null;
  }
}

export async function inputsOf(visit: Visit, bindings: Binding[] = visit.step.inputs): Promise<JsonObject> {
  const entries: [string, Json][] = [];
  for (const binding of bindings) entries.push([binding.name, await inputOf(visit, binding)]);
  return Object.fromEntries(entries);
}

/** Reads for a step's templates, which may also name the step's own inputs. */
export function readerOf(visit: Visit): Reader {
  const read = frameReader(visit);
  return async (reference) => {
    const [root, ...fields] = reference;
    const value = await read(reference);
    if (value !== undefined || visit.frame.steps.has(root)) return value;
    const binding = visit.step.inputs.find(({ name }) => name === root);
    return binding && fieldAt(await inputOf(visit, binding), fields);
  };
}

/** The value of a CEL expression over the given inputs of a step. */
export async function expressionOf(visit: Visit, expression: string, bindings: Binding[]): Promise<Json> {
  const variables = await inputsOf(visit, bindings);
  const { evaluate } = await import('../program/cel.ts');
  return evaluate(expression, variables, Object.fromEntries(bindings.map(({ name, schema }) => [name, schema])));
}
