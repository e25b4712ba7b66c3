import { type Allow, type Grant, NO_PERMITS, type Permits } from '../program/authority.ts';
import type { Budget } from '../program/budget.ts';
import { listOf } from './collections.ts';
import { either, mismatch, type Read, refine, shaped } from './reader.ts';
import { record } from './record.ts';
import { amount, filled, flag, innerPath, matching, numberThat, positive, variableName } from './scalars.ts';
import { isNull } from './tree.ts';

/** One colon starts a port, and more of them make an IPv6 address. */
export const host = matching(
  /^(?:[^\s/:@]+|\[?[\da-f]*:[\da-f]*:[\da-f:.]*\]?)$/i,
  'a host name or address',
  'Leave out the scheme, the port and the path, as in api.example.com.',
);

function grant(entry: Read<string>): Read<Grant> {
  const list = listOf(entry);
  return shaped(either(flag, list), (node, label, reading) => {
    if (node.kind === 'scalar' && typeof node.value === 'boolean') return node.value || [];
    if (node.kind === 'list' || isNull(node)) return list(node, label, reading);
    return mismatch(reading, node, label, 'a list, or true for all', 'Put even one entry in brackets: [NAME].');
  });
}

export const permits: Read<Permits> = refine(
  record({
    read: grant(innerPath),
    write: grant(innerPath),
    exec: grant(filled),
    net: grant(host),
    tools: grant(filled),
    secrets: grant(variableName),
  }),
  (given) => ({ ...NO_PERMITS, ...given }),
);

export const allow: Read<Allow> = refine(
  record({ net: grant(host), read: listOf(innerPath), write: listOf(innerPath), env: listOf(variableName) }),
  (given) => ({ net: [], read: [], write: [], env: [], ...given }),
);

const whole = numberThat('a whole number, 0 or more', (value) => Number.isSafeInteger(value) && value >= 0);

export const budget: Read<Budget> = record({ usd: amount, tokens: whole, minutes: positive, agent_turns: whole });
