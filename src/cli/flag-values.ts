import { existsSync } from 'node:fs';
import { misuse } from './invocation.ts';

const PER_DAY: Record<string, number> = { '': 1, d: 1, h: 24, m: 24 * 60 };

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

/** For a server, which would otherwise find out at its first run. */
export function requireAnswers(file: string | undefined): void {
  if (file === undefined || existsSync(file)) return;
  throw misuse(`There is no answers file at ${file}. Correct the path after --answers.`);
}
