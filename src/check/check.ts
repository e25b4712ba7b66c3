import { type Diagnostic, refusalFor } from '../program/errors.ts';
import type { Program, Workflow } from '../program/program.ts';
import type { Reference } from '../program/template.ts';
import type { Schema } from '../schema/json.ts';
import { bodyOf } from './body.ts';
import { calleesFirst, reachedFrom, unitOf } from './call-graph.ts';
import { hashed } from './capabilities.ts';
import { forget } from './forgetting.ts';
import { withParsers } from './parsers.ts';
import { programOf } from './program.ts';
import { meaningOf } from './references.ts';
import { type Arrival, ceilingsOn, checkArrival } from './rules/arrival.ts';
import { baseOf } from './rules/implementations.ts';
import type { SourceFile, Sources } from './sources.ts';
import { summarise } from './summary.ts';
import { type Capability, hasExpression, type Unit, type World } from './unit.ts';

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

function worldOf(sources: Sources, arrival?: Arrival): World {
  const { permits } = sources.settings;
  return {
    sources,
    units: new Map(),
    bases: new Map(),
    roles: new Map(),
    skills: new Map(),
    tools: new Map(sources.tools.map((tool) => [tool.name, tool])),
    toolsMatching: new Map(),
    capabilities: [],
    pending: [],
    implemented: new Set(sources.implemented()),
    ceilings: arrival ? ceilingsOn(arrival) : permits ? [{ permits, owner: 'the config' }] : [],
  };
}

/** Checks each file that the roots reach, and hands it to `done`, callees first. */
async function checkEach(world: World, roots: SourceFile[], done: (unit: Unit) => void): Promise<void> {
  const named = roots.map((root) => unitOf(world, root));
  for (const unit of calleesFirst(world, named)) {
    if (unit.typed.some(({ step }) => hasExpression(step))) world.cel ??= await import('../program/cel.ts');
    unit.base = baseOf(world, unit);
    if (unit.syntax) unit.summary = summarise(bodyOf(world, unit, unit.syntax));
    done(unit);
  }
}

function allDiagnostics({ units, bases }: World): Diagnostic[] {
  return diagnosticsOf(new Set([...units.values(), ...bases.values()]));
}

/** The diagnostics of `check`, for less time and memory. */
export function faultsOf(sources: Sources, roots: SourceFile[]): Promise<Diagnostic[]> {
  return withParsers(roots, async () => {
    const world = worldOf(sources);
    await checkEach(world, roots, forget);
    return allDiagnostics(world);
  });
}

/** Checks the roots and all that they call. Each file is read and checked once. */
export function check(
  sources: Sources,
  roots: SourceFile[],
  { arrival }: { arrival?: Arrival } = {},
): Promise<Checked> {
  return withParsers(roots, () => checkAll(sources, roots, arrival));
}

async function checkAll(sources: Sources, roots: SourceFile[], arrival: Arrival | undefined): Promise<Checked> {
  const world = worldOf(sources, arrival);
  const units: Unit[] = [];
  await checkEach(world, roots, (unit) => units.push(unit));
  if (arrival) for (const root of roots) checkArrival(world, unitOf(world, root), arrival);
  let isComplete = false;
  /** Steps, bounds and hashes are worked out only if a program or an outline is asked for. */
  function completed(root: SourceFile): Unit {
    if (!isComplete) for (const unit of units) unit.workflow = unit.complete?.();
    isComplete = true;
    return unitOf(world, root);
  }
  return {
    diagnostics: allDiagnostics(world),
    get capabilities() {
      return world.capabilities.map(hashed);
    },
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
