import { answerKeys } from '../../agents/backends/answer-key.ts';
import type { Hold, RunEvent } from '../../journal/events.ts';
import type { Request } from '../../journal/records.ts';
import { isDecided, openHolds, type RunState } from '../../journal/state.ts';
import type { TestCase, TestDecision } from '../../program/test-case.ts';
import { requireValid } from '../../program/valid.ts';
import { own } from '../../schema/json.ts';

const BY = 'test';

function kindsFor(hold: Hold): TestDecision['kind'][] {
  if (!isDecided(hold)) return ['resume'];
  return hold.kind === 'ask' ? ['answer'] : ['approve', 'reject'];
}

/** One step of one frame, over all its visits. */
export function seatOf(address: string): string {
  return address.replace(/#\d+$/, '');
}

/** Plays the people of one test. Who may decide is not looked at, so a test passes for every user. */
export class People {
  readonly #decisions: TestCase['decisions'];
  readonly #turns = new Map<string, number>();
  readonly #asked = new Set<string>(['*']);
  /** The steps that ended in a way that a gate would have held. */
  readonly #passed: string[] = [];

  constructor(decisions: TestCase['decisions']) {
    this.#decisions = decisions;
  }

  see(event: RunEvent): void {
    if (event.type === 'hold.opened') for (const key of answerKeys(event.hold.address)) this.#asked.add(key);
    if (event.type !== 'step.finished') return;
    const { status, result, request } = event.outcome;
    if (status === 'succeeded' && result !== 'rejected' && !request) this.#passed.push(event.address);
  }

  #decisionAt(hold: Hold): TestDecision | undefined {
    const kinds = kindsFor(hold);
    for (const key of answerKeys(hold.address)) {
      const list = own(this.#decisions, key)?.filter(({ kind }) => kinds.includes(kind)) ?? [];
      if (list.length === 0) continue;
      const seat = JSON.stringify([key, kinds, seatOf(hold.address)]);
      const turn = this.#turns.get(seat) ?? 0;
      this.#turns.set(seat, turn + 1);
      // A resume grants more visits, so one that repeated would let a loop go on for ever.
      return list[turn] ?? (isDecided(hold) ? list.at(-1) : undefined);
    }
    return undefined;
  }

  /** What moves a held run on, if the test has a decision for one of its holds. */
  next(state: RunState): Request | undefined {
    for (const hold of state.status === 'held' ? openHolds(state) : []) {
      const decision = this.#decisionAt(hold);
      if (!decision) continue;
      const { address, key, shown } = hold;
      if (decision.kind === 'resume') return { type: 'resume', by: BY, feedback: decision.feedback };
      if (decision.kind === 'answer')
        requireValid(shown.schema, decision.value ?? null, `Invalid answer to ${address}`);
      return { type: 'decide', address, key, decision: { ...decision, by: BY } };
    }
    return undefined;
  }

  /** A gate that was lost changes neither the path nor the outputs, so only its unused decision shows it. */
  lostGates(): string[] {
    const unasked = Object.keys(this.#decisions).filter((key) => !this.#asked.has(key));
    return unasked.flatMap((key) => {
      const address = this.#passed.find((one) => answerKeys(one).includes(key));
      return address ? `The test has a decision for "${key}", but ${address} went on with nobody asked.` : [];
    });
  }
}
