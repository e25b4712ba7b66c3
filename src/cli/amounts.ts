import type { Budget } from '../program/budget.ts';
import { misuse } from './invocation.ts';

const LIMIT = /^(?:(usd|tokens|minutes|agent_turns)=)?\$?(\d*\.?\d+(?:e\d+)?)$/;
const PER_DAY: Record<string, number> = { '': 1, d: 1, h: 24, m: 24 * 60 };

/** `5`, or `tokens=2000000,minutes=30`. */
export function parseBudget(texts: string[] | undefined): Budget | undefined {
  const limits = texts?.flatMap((text) => text.split(/,(?!\d)/));
  const entries = limits?.map((limit) => {
    const [, key = 'usd', amount] = LIMIT.exec(limit.trim()) ?? [];
    if (amount !== undefined) return [key, Number(amount)];
    throw misuse(`"${limit}" is no budget. Give dollars, as in --budget 5, or tokens=N, minutes=N or agent_turns=N.`);
  });
  return entries && Object.fromEntries(entries);
}

export function parseDays(text: string): number {
  const [, amount, unit = ''] = /^(\d*\.?\d+)([dhm]?)$/.exec(text) ?? [];
  if (amount !== undefined) return Number(amount) / (PER_DAY[unit] ?? 1);
  throw misuse(`"${text}" is no age. Give days, as in --older-than 7, or 12h or 30m.`);
}

export function parsePort(given: string | undefined): number | undefined {
  if (given === undefined) return undefined;
  if (/^\d+$/.test(given) && Number(given) < 65_536) return Number(given);
  throw misuse(`"${given}" is no port. Give a number up to 65535, or 0 for any free one.`);
}
