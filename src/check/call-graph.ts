import { remembered } from '../schema/memory.ts';
import { refuse } from './findings.ts';
import { link } from './link.ts';
import { parseSource } from './parsers.ts';
import type { SourceFile } from './sources.ts';
import type { Unit, World } from './unit.ts';

function unread(source: SourceFile): Unit {
  const lists = { diagnostics: [], steps: [], routed: [], nodes: [], typed: [], calls: [] };
  return { source, isParsed: false, isForgotten: false, syntax: undefined, places: new Map(), ...lists };
}

/** A file takes its place among the diagnostics when it is first named, and is parsed only when its turn comes. */
export function unitOf({ units, bases }: World, source: SourceFile): Unit {
  return remembered(units, source.id, () => bases.get(source.id) ?? unread(source));
}

function parsed(world: World, unit: Unit): Unit {
  if (unit.isParsed) return unit;
  return Object.assign(unit, parseSource(unit.source, world.sources.settings.limits), { isParsed: true });
}

/** A file that is wanted for the contract that it states. Its own callees are left alone. */
export function baseUnitOf(world: World, source: SourceFile): Unit {
  return parsed(world, world.units.get(source.id) ?? remembered(world.bases, source.id, () => unread(source)));
}

/** Every file that the roots reach, each after its callees. Refuses each call that closes a cycle. */
export function* calleesFirst(world: World, roots: Unit[]): Generator<Unit> {
  const done = new Set<Unit>();
  const path: { unit: Unit; followed: number }[] = [];
  const onPath = new Map<Unit, number>();
  const enter = (unit: Unit): void => {
    link(world, parsed(world, unit), (source) => unitOf(world, source));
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
        yield last.unit;
      } else if (onPath.has(call.callee)) {
        const around = [...path.slice(onPath.get(call.callee)).map(({ unit }) => unit), call.callee];
        const message = `These workflows call each other in a cycle: ${around.map(({ source }) => source.name).join(' → ')}.`;
        refuse(last.unit, 'COMP-003', call.at, message, 'Remove one of the calls. To repeat work, loop with "next".');
      } else if (!done.has(call.callee)) enter(call.callee);
    }
  }
}

/** The files that one reaches, itself first. */
export function reachedFrom(root: Unit): Unit[] {
  const reached = new Set([root]);
  for (const unit of reached) for (const { callee } of unit.calls) reached.add(callee);
  return [...reached];
}
