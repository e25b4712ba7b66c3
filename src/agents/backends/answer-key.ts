import type { Answer, Answers } from '../../program/answers.ts';
import { own } from '../../schema/json.ts';

const VISIT = /#(\d+)(?:\[\d+\])*$/;

/** Best first: the address, that of the fan-out for an item, each dotted tail from the longest, and `*`. */
export function answerKeys(address: string): string[] {
  const names = address.split('/').map((segment) => segment.replace(VISIT, ''));
  const tails = names.map((_, from) => names.slice(from).join('.'));
  return [...new Set([address, address.replace(/(?:\[\d+\])+$/, ''), ...tails, '*'])];
}

export function answerFor(answers: Answers, address: string): Answer | undefined {
  const visit = Number(VISIT.exec(address)?.[1] ?? 1);
  for (const key of answerKeys(address)) {
    const list = own(answers, key);
    if (list?.length) return list[Math.min(visit, list.length) - 1];
  }
  return undefined;
}
