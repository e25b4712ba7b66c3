import { NONE } from '../language/objects.ts';
import type { CallSyntax, Located, SkillsSyntax, StepSyntax } from '../language/syntax.ts';
import type { SkillUse } from '../program/program.ts';
import { type Cast, linkAgent, refuseTool } from './capabilities.ts';
import { refuse } from './findings.ts';
import type { SourceFile } from './sources.ts';
import { hasExpression, hasRoutes, type Node, type Unit, type World } from './unit.ts';

export interface Linker {
  world: World;
  unit: Unit;
  load: (source: SourceFile) => Unit;
  roles: Map<string, Cast>;
}

function skillsOf({ world, unit }: Linker, written: SkillsSyntax): SkillUse {
  const keysOf = (names: Located<string>[]): string[] =>
    names.flatMap(({ value, at }) => {
      const found = world.sources.skill(value, unit.source);
      if ('missing' in found) {
        refuse(unit, 'WIRE-006', at, found.missing, found.hint);
        return [];
      }
      const { id, ...skill } = found;
      world.skills.set(id, skill);
      return [id];
    });
  return { inject: keysOf(written.inject), discover: keysOf(written.discover) };
}

function calleeOf({ world, unit, load }: Linker, step: CallSyntax): Unit | undefined {
  const { value, at } = step.target;
  if (step.templated) {
    const hint = 'Write one call step for each workflow, and choose between them with "decide" or "when".';
    refuse(unit, 'COMP-001', at, `The target of ${step.name} is a template, and has to be known before the run.`, hint);
    return undefined;
  }
  if (step.generated) return undefined;
  const found = world.sources.workflow(value, unit.source);
  if ('missing' in found) {
    refuse(unit, 'COMP-001', at, found.missing, found.hint);
    return undefined;
  }
  const callee = load(found);
  unit.calls.push({ callee, at });
  return callee;
}

function linkInner(linker: Linker, steps: StepSyntax[], parent: Node): Node[] {
  return steps.map((step) => linkStep(linker, step, parent.place, parent));
}

function linkStep(linker: Linker, step: StepSyntax, place: number, parent?: Node): Node {
  const node: Node = {
    step,
    place,
    parent,
    children: NONE,
    callee: undefined,
    tool: undefined,
    role: undefined,
    tools: NONE,
    workflows: NONE,
    skills: undefined,
    type: undefined,
    results: undefined,
    commands: NONE,
  };
  const { nodes, routed, typed } = linker.unit;
  nodes.push(node);
  if (!parent && hasRoutes(step)) routed.push(node);
  if (step.returns || hasExpression(step)) typed.push(node);
  if ((step.kind === 'agent' || step.kind === 'call') && step.skills) node.skills = skillsOf(linker, step.skills);
  if (step.kind === 'agent') linkAgent(linker, node, step);
  else if (step.kind === 'call') node.callee = calleeOf(linker, step);
  else if (step.kind === 'parallel') node.children = linkInner(linker, step.branches, node);
  else if (step.kind === 'for_each') node.children = linkInner(linker, [step.body], node);
  else if (step.kind === 'tool') {
    node.tool = linker.world.tools.get(step.tool.value);
    if (!node.tool) refuseTool(linker, step.tool);
  }
  return node;
}

/** Looks up every name in a file that stands for something outside it. */
export function link(world: World, unit: Unit, load: Linker['load']): void {
  const linker = { world, unit, load, roles: new Map() };
  const steps = unit.syntax?.steps ?? [];
  const places = new Map<string, number>();
  steps.forEach(({ name }, place) => places.has(name) || places.set(name, place));
  const areDistinct = places.size === steps.length;
  unit.places = places;
  unit.steps = steps.map((step, index) =>
    linkStep(linker, step, areDistinct ? index : (places.get(step.name) as number)),
  );
}
