import type { Workflow } from '../program/program.ts';
import type { Body } from './body.ts';
import { boundsOf } from './bounds.ts';
import { errorsOf } from './contract.ts';
import { effectsOf } from './effects.ts';
import { type Flow, flowOf } from './flow.ts';
import { guaranteesOf, traitsOf } from './guarantees.ts';
import { workflowHash } from './hash.ts';
import { plainBinding, resolveSteps } from './resolve.ts';
import { resultsOf } from './results.ts';
import { checkAuthority } from './rules/authority.ts';
import { checkCalls } from './rules/calls.ts';
import { checkCommands } from './rules/commands.ts';
import { checkCaching, checkDepth } from './rules/containment.ts';
import { checkGates } from './rules/gates.ts';
import { checkImplementation } from './rules/implementations.ts';
import { checkNames } from './rules/names.ts';
import { checkReturns } from './rules/returns.ts';
import { checkRoutes } from './rules/routes.ts';
import { checkWiring } from './rules/wiring.ts';
import { derivedOutputs, inputSchemaOf, plainInput, statedOutputs } from './signature.ts';
import type { Summary, Traits } from './unit.ts';

/** What no rule needs is left for `complete`, so a check for faults alone never pays for it. */
function workflowOf(
  body: Body,
  flow: Flow,
  { effects, ofSteps }: ReturnType<typeof effectsOf>,
  traits: Traits,
): Pick<Summary, 'workflow' | 'complete'> {
  const { unit, syntax, base } = body;
  const { description, permits, allow, budget } = syntax;
  const inputs = [...body.inputs.values()].map(plainInput);
  const statedInputs = syntax.inputs.length > 0 ? undefined : base?.syntax?.inputSchema;
  const stated = [inputs.length === syntax.inputs.length ? syntax.inputSchema : statedInputs, statedOutputs(body)];
  const workflow = {
    name: unit.source.name,
    description,
    origin: unit.source.origin,
    inputs,
    outputs: syntax.outputs.map(plainBinding),
    ...(permits && { permits }),
    ...(allow && { allow }),
    ...(budget && { budget }),
  };
  const contract = {
    inputs: stated[0] ?? inputSchemaOf(inputs),
    outputs: stated[1] ?? derivedOutputs(body, flow),
    results: flow.results,
    effects,
    guarantees: guaranteesOf(body, effects, traits),
  };
  function complete(): Workflow {
    const whole = { ...workflow, steps: resolveSteps(body) };
    const rest = { errors: errorsOf(body, ofSteps), bounds: boundsOf(body, flow), hash: workflowHash(whole, stated) };
    return { ...whole, ...(stated[1] && { statesOutputs: true }), contract: { ...contract, ...rest } };
  }
  return { workflow: { ...workflow, contract }, complete };
}

/** Checks one workflow, whose callees are done, and derives its contract. */
export function summarise(body: Body): Summary {
  const flow = flowOf(body.unit.steps, (node) => resultsOf(body, node));
  const { effects, ofSteps } = effectsOf(body);
  const traits = traitsOf(body);
  for (const rule of [checkNames, checkRoutes, checkGates, checkWiring]) rule(body, flow);
  for (const rule of [checkCalls, checkReturns, checkImplementation]) rule(body);
  checkCommands(body, effects, ofSteps);
  checkCaching(body, ofSteps);
  return {
    ...workflowOf(body, flow, { effects, ofSteps }, traits),
    needs: checkAuthority(body),
    frames: checkDepth(body),
    traits,
  };
}
