import { type CallStep, type Program, workflowOf } from '../program/program.ts';
import { type JsonObject, own } from '../schema/json.ts';
import { note } from './effects.ts';
import type { Visit } from './run.ts';
import { admitInputs } from './signature.ts';

/** The step for a call that an agent or a script decides on. Throws `RUN-002` for arguments that do not fit. */
export function madeUpCall(program: Program, name: string, target: string, args: JsonObject): CallStep {
  const callee = workflowOf(program, target);
  admitInputs(callee, args);
  return {
    kind: 'call',
    name,
    hash: callee.contract.hash,
    target: { workflow: target },
    inputs: Object.entries(args).map(([input, value]) => ({
      name: input,
      source: { kind: 'value', value },
      required: true,
    })),
    conditions: [],
    maxVisits: 1,
  };
}

/** Where the step for an agent's tool call stands. The step has to start before any other is given an address. */
export function addressOfCall(visit: Visit, key: string, name: string): string {
  const { address, calls } = visit.node;
  return note(visit, `${key}:address`, () => `${address}/${name}#${(own(calls, name) ?? 0) + 1}`);
}
