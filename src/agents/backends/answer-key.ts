import { unescape } from 'node:querystring';
import { own } from '../../schema/json.ts';

/** `each#1[0]#2` is the second visit of an item. */
const ITEM = /(?:\[\d+\](?:#\d+)?)+$/;
const LAST_VISIT = /#(\d+)(?:\[\d+\])*$/;

/** Best first: the address, for an item its own and its fan-out's, each dotted tail from the longest, and `*`. */
export function answerKeys(address: string): string[] {
  const names = address.split('/').map((segment) => unescape(segment.replace(ITEM, '').replace(/#\d+$/, '')));
  const tails = names.map((_, from) => names.slice(from).join('.'));
  return [...new Set([address, address.replace(/\]#\d+$/, ']'), address.replace(ITEM, ''), ...tails, '*'])];
}

export function visitAt(address: string): number {
  return Number(LAST_VISIT.exec(address)?.[1] ?? 1);
}

export function answerFor<Answer>(answers: Record<string, Answer[]>, address: string): Answer | undefined {
  const visit = visitAt(address);
  for (const key of answerKeys(address)) {
    const list = own(answers, key);
    if (list?.length) return list[Math.min(visit, list.length) - 1];
  }
  return undefined;
}
