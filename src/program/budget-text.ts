import type { Budget } from './budget.ts';
import { HeddleError } from './errors.ts';

const LIMIT = /^(?:(usd|tokens|minutes|agent_turns)=)?\$?(\d*\.?\d+(?:e\d+)?)$/;

/** `5`, or `tokens=2000000,minutes=30`. */
export function parseBudget(texts: string[] | undefined): Budget | undefined {
  const limits = texts?.flatMap((text) => text.split(/,(?!\d)/));
  const entries = limits?.map((limit) => {
    const [, key = 'usd', amount] = LIMIT.exec(limit.trim()) ?? [];
    if (amount !== undefined) return [key, Number(amount)];
    throw new HeddleError(
      'RUN-011',
      `"${limit}" is no budget. Give dollars, as in --budget 5, or tokens=N, minutes=N or agent_turns=N.`,
    );
  });
  return entries && Object.fromEntries(entries);
}
