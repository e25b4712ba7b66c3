import { NO_PERMITS } from '../program/authority.ts';
import type { Body } from './body.ts';
import { boundsOf } from './bounds.ts';
import { errorsOf, guaranteesOf } from './contract.ts';
import { effectsOf, runsCommands } from './effects.ts';
import { flowOf } from './flow.ts';
import { workflowHash } from './hash.ts';
import { plainBinding, resolveSteps } from './resolve.ts';
import { resultsOf } from './results.ts';
import { derivedOutputs, inputSchemaOf, plainInput, statedOutputs } from './signature.ts';
import type { Summary } from './unit.ts';

/** Checks one workflow, whose callees are done, and derives its contract. */
export function summarise(body: Body): Summary {
  const { unit, syntax, base } = body;
  const { description, permits, allow, budget } = syntax;
  const flow = flowOf(unit.steps, (node) => resultsOf(body, node));
  const { effects } = effectsOf(body);
  const commands = runsCommands(body);
  const inputs = [...body.inputs.values()].map(plainInput);
  const statedInputs = syntax.inputs.length > 0 ? undefined : base?.syntax?.inputSchema;
  const stated = [inputs.length === syntax.inputs.length ? syntax.inputSchema : statedInputs, statedOutputs(body)];
  const workflow = {
    name: unit.source.name,
    description,
    origin: unit.source.origin,
    inputs,
    outputs: syntax.outputs.map(plainBinding),
    steps: resolveSteps(body),
    ...(permits && { permits }),
    ...(allow && { allow }),
    ...(budget && { budget }),
  };
  const contract = {
    inputs: stated[0] ?? inputSchemaOf(inputs),
    outputs: stated[1] ?? derivedOutputs(body, flow),
    results: flow.results,
    errors: errorsOf(body),
    effects,
    bounds: boundsOf(body, flow),
    guarantees: guaranteesOf(body, effects, commands),
    hash: workflowHash(workflow, stated),
  };
  const frames = unit.calls.reduce((most, { callee }) => Math.max(most, callee.summary?.frames ?? 0), 0) + 1;
  return { workflow: { ...workflow, contract }, needs: NO_PERMITS, frames, runsCommands: commands };
}
