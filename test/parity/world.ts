// All that is outside a program: what models, tools and people do, and in what order. The reference model and the
// engine are each given a world of the same seed. A choice depends on the seed and its name, never on a clock.
import { createHash } from 'node:crypto';

/** A stream of choices that is fixed by its name. */
export function dice(...name) {
  let state = createHash('md5').update(name.join(' ')).digest().readUInt32LE();
  const next = () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
  const between = (low, high) => low + Math.floor(next() * (high - low + 1));
  return { next, between, chance: (odds) => next() < odds, pick: (list) => list[between(0, list.length - 1)] };
}

/** Waits until `enlist`'s callback is called or the signal aborts, and then `leave`s. */
export function abortable(signal, enlist, leave = () => {}) {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const end = (settle) => (value) => {
      signal.removeEventListener('abort', abort);
      leave();
      settle(value);
    };
    const abort = () => end(reject)(signal.reason);
    signal.addEventListener('abort', abort);
    enlist(end(resolve));
  });
}

/** A step that is cut off by a budget above it may be shown as failed or as unfinished. */
export const verdictOf = (address, result) => (result === 'RUN-007' && /[/[]/.test(address) ? null : result);

const MOST_RESUMES = 3;

export function worldOf({ seed, crashes }) {
  const waiting = new Map();
  const past = [];
  let [turns, stops, resumes] = [0, 0, 0];
  const world = {
    /** Each turn of the schedule and each stop of the run, with all that was waiting then. */
    story: [],
    /** A person has allowed more than the contract's bounds. */
    granted: false,
    /** How much work has come to wait for its turn. */
    arrivals: 0,

    /** A model's reply to the `nth` call at an address. Money is in cents. */
    reply(address, nth) {
      const { between, chance, pick } = dice(seed, 'reply', address, nth);
      const cents = between(1, 9);
      const status = chance(0.88) ? 'advance' : pick(['loop', 'loop', 'loop', 'hold', 'hold', 'terminate']);
      const result = chance(seed % 4 === 0 ? 0.9 : 0.4) ? 'rejected' : 'approved';
      const text = `${address} try ${nth}`;
      return { cents, worst: cents + between(0, 4), broken: chance(0.12), status, result, text };
    },
    toolBreaks: (address, nth) => dice(seed, 'tool', address, nth).chance(0.15),

    /** Work waits here for its turn. */
    turn: (name, signal) =>
      abortable(
        signal,
        (go) => {
          world.arrivals += 1;
          waiting.set(name, go);
        },
        () => waiting.delete(name),
      ),
    /** Lets one piece of work go on, or says that the process dies. Call it only when nothing else can move. */
    tick() {
      if (waiting.size === 0) return 'idle';
      // What a crash or a hold has sent back goes first, in the order that it had.
      let name = past.find((earlier) => waiting.has(earlier));
      if (!name) {
        if (crashes === 'between turns' && dice(seed, 'crash', turns++).chance(0.08)) return 'crash';
        const names = [...waiting.keys()].toSorted();
        // Replies are slow, so that calls overlap.
        const rank = (one) => dice(seed, 'turn', one).next() * (one.startsWith('reply') ? 4 : 1);
        [name] = names.toSorted((a, b) => rank(a) - rank(b));
        past.push(name);
        world.story.push(`${name} of [${names.join(', ')}]`);
      }
      waiting.get(name)();
      return 'moved';
    },

    /** What a person does when the run stops, if anything. `holds` are `{address, kind}`. */
    respond(status, holds) {
      const open = holds.toSorted((a, b) => a.address.localeCompare(b.address));
      // The run has one budget, however many calls wait for more.
      const reasons = new Set(open.map(({ address, kind }) => (kind === 'budget' ? kind : `${kind} ${address}`)));
      world.story.push(`${status} at [${[...reasons].toSorted().join(', ')}]`);
      const { between, chance, pick } = dice(seed, 'person', stops++);
      const decidable = open.filter(({ kind }) => kind === 'human_gate' || kind === 'ask');
      if (status === 'held' && decidable.length > 0) {
        const { address: at, kind } = pick(decidable);
        if (kind === 'ask') return { act: 'answer', at, value: pick(['red', 'green']) };
        if (chance(0.72)) return { act: 'approve', at };
        return { act: 'reject', at, feedback: chance(0.7) ? 'Again.' : undefined };
      }
      const stuck = open.some(({ kind }) => kind === 'no_route');
      if (stuck || (status !== 'held' && status !== 'failed') || resumes === MOST_RESUMES || chance(0.3))
        return undefined;
      resumes += 1;
      world.granted ||= status === 'failed' || open.some(({ kind }) => kind !== 'needs_input');
      const short = open.some(({ kind }) => kind === 'budget');
      const usd = crashes === 'at commits' ? 20 : (resumes * 80 + between(0, 40)) / 100;
      const budget = short ? { usd, agent_turns: resumes * 12 } : undefined;
      return {
        act: 'resume',
        budget,
        feedback: open.some(({ kind }) => kind === 'needs_input') ? 'Go on.' : undefined,
      };
    },
  };
  return world;
}
