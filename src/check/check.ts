import { type Diagnostic, refusalFor } from '../program/errors.ts';
import type { Program, Workflow } from '../program/program.ts';
import type { Reference } from '../program/template.ts';
import type { Schema } from '../schema/json.ts';
import { bodyOf } from './body.ts';
import { calleesFirst, reachedFrom, unitOf } from './call-graph.ts';
import { withParsers } from './parsers.ts';
import { programOf } from './program.ts';
import { meaningOf } from './references.ts';
import { type Arrival, ceilingsOn, checkArrival } from './rules/arrival.ts';
import { baseOf } from './rules/implementations.ts';
import type { SourceFile, Sources } from './sources.ts';
import { summarise } from './summary.ts';
import type { Capability, Unit, World } from './unit.ts';

export { toolContract } from './contract/tool-contract.ts';

export interface Checked {
  /** Of the roots and all that they reach, by file and then by place. */
  diagnostics: Diagnostic[];
  /** Throws the first error of this root or of what it reaches. Errors in other files do not matter. */
  program(root: SourceFile): Program;
  /** For editors: as much of a root as could be worked out, whatever its faults. It must not be run. */
  outline(root: SourceFile): Workflow | undefined;
  /** For editors: the type of a reference that stands at an offset of a root. */
  typeAt(root: SourceFile, at: number, reference: Reference): Schema | undefined;
  /** Of each agent step for which the step or the config lists tools or workflows. */
  capabilities: Capability[];
}

/** A `for_each` and its body share their place, so one finding may have been made twice. */
function diagnosticsOf(units: Iterable<Unit>): Diagnostic[] {
  const all = [...units].flatMap(({ diagnostics }) =>
    diagnostics.toSorted((a, b) => a.line - b.line || a.column - b.column),
  );
  return [...new Map(all.map((one) => [[one.file, one.line, one.column, one.code, one.message].join(), one])).values()];
}

function hasExpression({ nodes }: Unit): boolean {
  return nodes.some(({ step }) => step.kind === 'decide' || step.when !== undefined);
}

/** Checks the roots and all that they call. Each file is read and checked once. */
export function check(
  sources: Sources,
  roots: SourceFile[],
  { arrival }: { arrival?: Arrival } = {},
): Promise<Checked> {
  return withParsers(() => checkAll(sources, roots, arrival));
}

async function checkAll(sources: Sources, roots: SourceFile[], arrival: Arrival | undefined): Promise<Checked> {
  const { permits } = sources.settings;
  const world: World = {
    sources,
    units: new Map(),
    roles: new Map(),
    skills: new Map(),
    tools: new Map(sources.tools.map((tool) => [tool.name, tool])),
    toolsMatching: new Map(),
    capabilities: [],
    pending: [],
    implemented: new Set(sources.implemented()),
    ceilings: arrival ? ceilingsOn(arrival) : permits ? [{ permits, owner: 'the config' }] : [],
  };
  const units = calleesFirst(
    world,
    roots.map((root) => unitOf(world, root)),
  );
  if (units.some(hasExpression)) world.cel = await import('../program/cel.ts');
  for (const unit of units) {
    unit.base = baseOf(world, unit);
    if (unit.syntax) unit.summary = summarise(bodyOf(world, unit, unit.syntax));
  }
  if (arrival) for (const root of roots) checkArrival(world, unitOf(world, root), arrival);
  let isComplete = false;
  /** Steps, bounds and hashes are worked out only if a program or an outline is asked for. */
  function completed(root: SourceFile): Unit {
    if (!isComplete) for (const unit of units) unit.workflow = unit.summary?.complete();
    isComplete = true;
    return unitOf(world, root);
  }
  return {
    diagnostics: diagnosticsOf(world.units.values()),
    capabilities: world.capabilities,
    outline: (root) => completed(root).workflow,
    typeAt(root, at, reference) {
      const unit = unitOf(world, root);
      const node = unit.nodes.findLast(({ step }) => step.at.step <= at);
      const meaning = unit.syntax && meaningOf(bodyOf(world, unit, unit.syntax), { node, template: true }, reference);
      return meaning && 'schema' in meaning ? meaning.schema : undefined;
    },
    program(root: SourceFile): Program {
      const unit = unitOf(world, root);
      const refusal = refusalFor(diagnosticsOf(reachedFrom(unit).flatMap((one) => (one.base ? [one, one.base] : one))));
      if (refusal) throw refusal;
      return programOf(world, completed(root));
    },
  };
}
