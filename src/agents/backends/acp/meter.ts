import type { Usage as Tokens, UsageUpdate } from '@agentclientprotocol/sdk/unstable';
import { addUsage, noUsage, type Usage } from '../../../program/budget.ts';
import type { Price } from '../../../program/settings.ts';
import { billOf } from '../../providers/prices.ts';

function amount(value: unknown): number {
  return typeof value === 'number' && Number.isFinite(value) && value > 0 ? value : 0;
}

/** Thinking is billed as output. Agents differ on whether `outputTokens` has it already, which the total may tell. */
function outputOf(tokens: Tokens | null | undefined, thinksApart: boolean): number {
  const [output, thought] = [amount(tokens?.outputTokens), amount(tokens?.thoughtTokens)];
  const rest = amount(tokens?.totalTokens) - amount(tokens?.inputTokens) - output;
  const cached = amount(tokens?.cachedReadTokens) + amount(tokens?.cachedWriteTokens);
  return thinksApart || rest === thought || rest === thought + cached ? output + thought : output;
}

/** What an agent's prompts cost: as it says in dollars, else its tokens at the config's price, else unknown. */
export class Meter {
  /** The session's cost so far, in USD. */
  cost = 0;
  /** Tokens had to be guessed. */
  estimated = false;
  private due = noUsage();
  private costKnown = false;
  private context = 0;
  private readonly price: Price | undefined;
  private readonly thinksApart: boolean;

  constructor(price: Price | undefined, thinksApart = false) {
    this.price = price;
    this.thinksApart = thinksApart;
  }

  note({ used, cost }: UsageUpdate): void {
    this.context = amount(used);
    if (cost?.currency !== 'USD') return;
    const total = amount(cost.amount);
    // A total that has fallen was started anew.
    this.due.usd += total < this.cost ? total : total - this.cost;
    [this.cost, this.costKnown] = [total, true];
  }

  /** A prompt has ended. `guess` stands in where the agent counted no tokens. */
  settle(tokens: Tokens | null | undefined, guess: number, costFollows = false): void {
    const output = outputOf(tokens, this.thinksApart);
    // Agents differ on whether `inputTokens` has the cached ones in it.
    const counted = Math.max(amount(tokens?.inputTokens), amount(tokens?.totalTokens) - output);
    const isPaid = this.costKnown || costFollows;
    const total = counted || (isPaid ? 0 : Math.max(this.context, guess));
    const [cacheRead, cacheWrite] = [amount(tokens?.cachedReadTokens), amount(tokens?.cachedWriteTokens)];
    const used = {
      inputTokens: { total, cacheRead, cacheWrite, noCache: undefined },
      outputTokens: { total: output, text: undefined, reasoning: undefined },
    };
    addUsage(this.due, billOf(used, () => (isPaid ? { input: 0, output: 0 } : this.price)) ?? {});
    this.estimated ||= counted === 0 && total > 0;
    this.costKnown = false;
  }

  take(): Usage {
    const { due } = this;
    this.due = noUsage();
    return due;
  }
}
