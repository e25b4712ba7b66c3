import type { Scope } from '../engine/ports.ts';
import type { HoldKind } from '../journal/events.ts';

type Counted = 'model replies' | 'tool calls';

/** What a turn and its consults count together. A replay calls it in the same order, and so gets the same keys. */
export class Tally {
  /** What a person said on releasing a hold, until a model is told. */
  readonly notes: string[] = [];
  private readonly scope: Scope;
  private readonly keys = new Map<string, number>();
  private readonly used = new Map<Counted, number>();
  private turns = 1;

  constructor(scope: Scope) {
    this.scope = scope;
  }

  key(kind: string): string {
    const ordinal = (this.keys.get(kind) ?? 0) + 1;
    this.keys.set(kind, ordinal);
    return `${kind}:${ordinal}`;
  }

  /** The `agent_turns` that the next spend carries: one for the first, and none after. */
  takeTurn(): number {
    const { turns } = this;
    this.turns = 0;
    return turns;
  }

  atLimit(what: Counted): boolean {
    return (this.used.get(what) ?? 0) >= this.scope.program.settings.limits.max_calls_per_turn;
  }

  /** Counts one more, once a person has granted it if the limit is reached. */
  async count(what: Counted): Promise<void> {
    if (this.atLimit(what)) {
      const limit = `${this.used.get(what)} ${what} (limits.max_calls_per_turn)`;
      await this.hold('max_calls', `This turn has reached its limit of ${limit}. Resume to grant as many again.`);
      this.used.clear();
    }
    this.used.set(what, (this.used.get(what) ?? 0) + 1);
  }

  async hold(kind: HoldKind, message: string): Promise<void> {
    const { feedback } = await this.scope.hold(this.key(kind), kind, { message });
    if (feedback) this.notes.push(feedback);
  }
}
