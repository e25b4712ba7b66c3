import type { Launch, Message, Slice } from '../engine/javascript/machine.ts';
import { clip } from '../program/template.ts';
import type { Json, JsonObject } from '../schema/json.ts';
import { type Limit, placeIn } from './faults.ts';

const LONGEST_TEXT = 2000;
/** Of each kind. Later ones are dropped, since each goes in the journal. */
const MOST_TEXTS = { phase: 1000, log: 10_000, warning: 100 };

/** Deeper values would overflow the engine's own stack. */
const DEEPEST = 200;

function isTooDeep(value: Json, room = DEEPEST): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return room < 0 || Object.values(value).some((inner) => isTooDeep(inner, room - 1));
}

/** Collects what a script sends, outside its reach. */
export class Outbox {
  readonly #launch: Launch;
  readonly #exceed: (limit: Limit) => void;
  readonly #texts = { phase: 0, log: 0, warning: 0 };
  #slice: Slice = { messages: [] };
  #calls = 0;
  #characters = 0;

  constructor(launch: Launch, exceed: (limit: Limit) => void) {
    this.#launch = launch;
    this.#exceed = exceed;
  }

  /** How many calls the script has made. */
  get calls(): number {
    return this.#calls;
  }

  /** Calls are numbered from 0, here and in the script. */
  put(json: string): void {
    const { file, limits } = this.#launch;
    const message = JSON.parse(json) as JsonObject;
    if (isTooDeep(message)) throw new RangeError(`A value is nested more than ${DEEPEST} deep`);
    const { type, text, stack, value = null, ...rest } = message;
    const slice = this.#slice;
    if (type === 'agent' || type === 'workflow') {
      if (this.#calls >= limits.script_agent_calls) return this.#exceed('script_agent_calls');
      // One long prompt in a loop takes no room in the script, and a great deal out here.
      this.#characters += json.length;
      if (this.#characters > limits.script_memory_mb * 2 ** 20) return this.#exceed('script_memory_mb');
      slice.messages.push({ ...rest, type, id: this.#calls++ } as Message);
      return;
    }
    const said = typeof text === 'string' ? clip(text, LONGEST_TEXT) : '';
    if (type === 'return') slice.ending ??= { value };
    else if (type === 'throw') slice.ending ??= { failure: `${placeIn(file, stack)}: ${said}` };
    else if ((type === 'phase' || type === 'log' || type === 'warning') && this.#texts[type]++ < MOST_TEXTS[type]) {
      slice.messages.push({ type, text: type === 'warning' ? `${placeIn(file, stack)}: ${said}` : said });
    }
  }

  take(): Slice {
    const slice = this.#slice;
    this.#slice = { messages: [] };
    this.#characters = 0;
    return slice;
  }
}
