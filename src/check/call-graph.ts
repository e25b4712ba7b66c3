import { refuse } from './findings.ts';
import { link } from './link.ts';
import { parseSource } from './parsers.ts';
import type { SourceFile } from './sources.ts';
import type { Unit, World } from './unit.ts';

export function unitOf(world: World, source: SourceFile): Unit {
  let unit = world.units.get(source.id);
  if (!unit) {
    const { syntax, diagnostics } = parseSource(source, world.sources.settings.limits);
    unit = { source, syntax, diagnostics: [...diagnostics], steps: [], places: new Map(), nodes: [], calls: [] };
    world.units.set(source.id, unit);
  }
  return unit;
}

/** Every file that the roots reach, each after its callees. Refuses each call that closes a cycle. */
export function calleesFirst(world: World, roots: Unit[]): Unit[] {
  const done = new Set<Unit>();
  const path: { unit: Unit; followed: number }[] = [];
  const onPath = new Map<Unit, number>();
  const enter = (unit: Unit): void => {
    link(world, unit, (source) => unitOf(world, source));
    onPath.set(unit, path.length);
    path.push({ unit, followed: 0 });
  };
  for (const root of roots) {
    if (!done.has(root)) enter(root);
    for (let last = path.at(-1); last; last = path.at(-1)) {
      const call = last.unit.calls[last.followed++];
      if (!call) {
        path.pop();
        onPath.delete(last.unit);
        done.add(last.unit);
      } else if (onPath.has(call.callee)) {
        const around = [...path.slice(onPath.get(call.callee)).map(({ unit }) => unit), call.callee];
        const message = `These workflows call each other in a cycle: ${around.map(({ source }) => source.name).join(' → ')}.`;
        refuse(last.unit, 'COMP-003', call.at, message, 'Remove one of the calls. To repeat work, loop with "next".');
      } else if (!done.has(call.callee)) enter(call.callee);
    }
  }
  return [...done];
}

/** The files that one reaches, itself first. */
export function reachedFrom(root: Unit): Unit[] {
  const reached = new Set([root]);
  for (const unit of reached) for (const { callee } of unit.calls) reached.add(callee);
  return [...reached];
}
