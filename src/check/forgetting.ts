// Holding the steps of every file takes the garbage collector longer than checking them takes. Callers learn of a
// callee through its summary, so a check for faults alone lets go of each file's steps when it is done with them.
import type { WorkflowSyntax } from '../language/syntax.ts';
import { type Body, bodyOf } from './body.ts';
import { unitOf } from './call-graph.ts';
import { commandsOf } from './commands.ts';
import { link } from './link.ts';
import { parseSource } from './parsers.ts';
import type { Unit, World } from './unit.ts';

/** A file with a finding keeps its steps, since reading it again would repeat that. */
export function forget(unit: Unit): void {
  if (!unit.syntax || unit.diagnostics.length > 0) return;
  // Emptied, and not replaced: V8 takes long to notice that an old list is dead, and keeps its entries meanwhile.
  for (const list of [unit.syntax.steps, unit.steps, unit.routed, unit.nodes, unit.typed]) list.length = 0;
  unit.places.clear();
  unit.complete = undefined;
  unit.isForgotten = true;
}

/** The body of a file that has been checked, or is being checked, with its steps. */
export function recalled(world: World, unit: Unit): Body {
  if (unit.isForgotten) {
    const { syntax } = parseSource(unit.source, world.sources.settings.limits);
    Object.assign(unit, { syntax, calls: [], isForgotten: false });
    link(world, unit, (source) => unitOf(world, source));
    for (const node of unit.nodes) node.commands = commandsOf(node);
  }
  return bodyOf(world, unit, unit.syntax as WorkflowSyntax);
}
