import { compact } from '../language/objects.ts';
import type { Workflow } from '../program/program.ts';
import type { Schema } from '../schema/json.ts';
import type { Body } from './body.ts';
import { commandsOf } from './commands.ts';
import { boundsOf } from './contract/bounds.ts';
import { conductOf } from './contract/conduct.ts';
import { errorsOf } from './contract/errors.ts';
import { workflowHash } from './contract/hash.ts';
import { derivedOutputs, inputSchemaOf, plainInput, statedOutputs } from './contract/signature.ts';
import { type Flow, flowOf } from './flow/flow.ts';
import type { Graph } from './flow/graph.ts';
import { plainBinding, resolveSteps } from './resolve.ts';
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
import type { Summary, Unit } from './unit.ts';

/** Adds what no rule needs, so that a check for faults alone never pays for it. */
function completed(body: Body, graph: Graph, known: Summary['workflow'], stated: (Schema | undefined)[]): Workflow {
  const { effects, ofSteps, guarantees } = conductOf(body.world, body.unit);
  const { contract, ...rest } = known;
  const whole = { ...rest, steps: resolveSteps(body) };
  const derived = { errors: errorsOf(body, ofSteps), bounds: boundsOf(body, graph), hash: workflowHash(whole, stated) };
  return {
    ...whole,
    ...(stated[1] && { statesOutputs: true }),
    contract: { ...contract, effects, guarantees, ...derived },
  };
}

function workflowOf(body: Body, flow: Flow): Pick<Summary, 'workflow'> & Pick<Unit, 'complete'> {
  const { unit, syntax, base } = body;
  const { description, permits, allow, budget } = syntax;
  const inputs = [...body.inputs.values()].map(plainInput);
  const statedInputs = syntax.inputs.length > 0 ? undefined : base?.syntax?.inputSchema;
  const stated = [inputs.length === syntax.inputs.length ? syntax.inputSchema : statedInputs, statedOutputs(body)];
  const workflow = compact({
    name: unit.source.name,
    description,
    origin: unit.source.origin,
    inputs,
    outputs: syntax.outputs.map(plainBinding),
    permits,
    allow,
    budget,
    contract: {
      inputs: stated[0] ?? inputSchemaOf(inputs),
      outputs: stated[1] ?? derivedOutputs(body, flow),
      results: flow.results,
    },
  });
  const { graph } = flow;
  return { workflow, complete: () => completed(body, graph(), workflow, stated) };
}

/** Checks one workflow, whose callees are done. */
export function summarise(body: Body): Summary {
  const { world, unit } = body;
  unit.nodes.forEach((node) => (node.commands = commandsOf(node)));
  world.pending.push(unit);
  const flow = flowOf(body);
  for (const rule of [checkNames, checkRoutes, checkGates, checkWiring]) rule(body, flow);
  for (const rule of [checkCalls, checkReturns, checkImplementation, checkCommands, checkCaching]) rule(body);
  const { workflow, complete } = workflowOf(body, flow);
  unit.complete = complete;
  return { workflow, needs: checkAuthority(body), frames: checkDepth(body) };
}
