import { assignDefined, without } from '../language/objects.ts';
import type { BindingSyntax } from '../language/syntax.ts';
import type { Binding, Step } from '../program/program.ts';
import type { Body } from './body.ts';
import { stepHash } from './contract/hash.ts';
import { bindingType } from './types.ts';
import { hasExpression, type Node } from './unit.ts';

export function plainBinding({ name, source, required }: BindingSyntax): Binding {
  return { name, source, required };
}

/** What takes the place of the names in a step. */
function resolvedKeys(body: Body, node: Node, continued: Set<string | undefined>): object {
  const { step, skills } = node;
  const children = node.children.map((child) => resolveStep(body, child, continued));
  switch (step.kind) {
    case 'agent':
      return {
        role: node.role,
        javascript: step.javascript && { ...step.javascript, roles: body.unit.consults },
        skills,
        tools: node.tools,
        writes: node.tools.some((name) => body.world.tools.get(name)?.needs === 'write'),
        workflows: Object.fromEntries(node.workflows.map(({ source }) => [`wf_${source.name}`, source.id])),
        continues: step.continues?.value,
        continued: (!node.parent && continued.has(step.name)) || undefined,
      };
    case 'call': {
      const target = step.generated ? { generated: step.target.value } : { workflow: node.callee?.source.id };
      return { target, skills };
    }
    case 'tool':
      return { tool: step.tool.value };
    case 'parallel':
      return { branches: children };
    default:
      return step.kind === 'for_each' ? { body: children[0] } : {};
  }
}

/** The keys of a step's syntax that a program has no use for, or has only where a name resolved. */
const ONLY_WRITTEN = new Set(['at', 'mentions', 'damaged', 'templated', 'generated', 'role']);

function resolveStep(body: Body, node: Node, continued: Set<string | undefined>): Step {
  const written = node.step;
  const step = assignDefined(without(written, ONLY_WRITTEN), resolvedKeys(body, node, continued)) as unknown as Step;
  step.conditions = written.conditions.map(({ result, next }) => ({ result, next }));
  step.inputs = written.inputs.map((binding) =>
    hasExpression(written)
      ? { ...plainBinding(binding), schema: bindingType(body, node, binding) }
      : plainBinding(binding),
  );
  step.hash = stepHash(body.world, step);
  return step;
}

/** The steps as the engine takes them. Where the file has an error they are incomplete, and reach no program. */
export function resolveSteps(body: Body): Step[] {
  const continued = new Set(
    body.unit.nodes.map(({ step }) => (step.kind === 'agent' ? step.continues?.value : undefined)),
  );
  return body.unit.steps.map((node) => resolveStep(body, node, continued));
}
