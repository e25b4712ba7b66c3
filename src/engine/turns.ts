import type { Workspace } from './ports.ts';
import { Pool, Slot } from './slots.ts';

type Turns = Record<'write' | 'merge', Pool>;

const turns = new WeakMap<Workspace, Turns>();

/** Merges into one workspace take turns, and so do agents that write in it side by side. */
export function turnAt(workspace: Workspace, to: keyof Turns): Slot {
  const pools = turns.get(workspace) ?? { write: new Pool(1), merge: new Pool(1) };
  turns.set(workspace, pools);
  return new Slot(pools[to]);
}
