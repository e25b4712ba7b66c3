import { filled } from './flow/graph.ts';

const FREE = -1;
/** Nobody can choose names that all fall into one slot. */
const SEED = Math.floor(Math.random() * 2 ** 30);

function hashOf(name: string): number {
  let hash = SEED;
  for (let at = 0; at < name.length; at++) {
    hash = Math.imul(hash ^ name.charCodeAt(at), 0x5bd1e995);
    hash ^= hash >>> 15;
  }
  return hash;
}

/**
 * Where each name first stands in a list. It is not a `Map`, since newer versions of V8 enter each text that a `Map` is
 * asked for in a table of the whole process, which is slow for thousands of fresh names.
 */
export class Places {
  /** How many names differ. */
  readonly size: number = 0;
  readonly #names: string[];
  readonly #slots: number[];

  constructor(names: string[]) {
    this.#names = names;
    this.#slots = filled(2 * names.length + 1, FREE);
    for (let place = 0; place < names.length; place++) {
      const slot = this.#slotOf(names[place] as string);
      if (this.#slots[slot] !== FREE) continue;
      this.#slots[slot] = place;
      this.size++;
    }
  }

  #slotOf(name: string): number {
    const slots = this.#slots;
    let slot = (hashOf(name) >>> 2) % slots.length;
    while (slots[slot] !== FREE && this.#names[slots[slot] as number] !== name) slot = (slot + 1) % slots.length;
    return slot;
  }

  get(name: string): number | undefined {
    const place = this.#slots[this.#slotOf(name)];
    return place === FREE ? undefined : place;
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  /** In the list's order. */
  keys(): string[] {
    return this.#names;
  }
}

export const NO_PLACES = new Places([]);
