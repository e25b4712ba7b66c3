import { addUsage, noUsage, type Usage } from '../program/budget.ts';
import { unlessAborted } from './abort.ts';
import { performed, replayed } from './effects.ts';
import { hold } from './holds.ts';
import type { Room, Spending } from './ports.ts';
import type { Account, Visit } from './run.ts';
import { untilNotLost } from './seat.ts';

const KEYS = ['usd', 'tokens', 'unpriced_tokens', 'agent_turns'] as const;
const ENDLESS: Room = { usd: Infinity, tokens: Infinity, unpriced_tokens: Infinity, agent_turns: Infinity };
/** Sums of prices are not exact. */
const ROUNDING = 1e-9;

export function openAccount(budget: Account['budget'], spent: Usage, exhaust?: Account['exhaust']): Account {
  return { budget, spent, reserved: noUsage(), inFlight: new Set(), exhaust };
}

function amount(usage: Partial<Usage>, key: keyof Room): number {
  return key === 'tokens' ? (usage.input_tokens ?? 0) + (usage.output_tokens ?? 0) : (usage[key] ?? 0);
}

function roomIn(accounts: Account[]): Room {
  const room = { ...ENDLESS };
  for (const account of accounts) {
    const budget = account.budget();
    for (const key of KEYS) {
      const left = (budget[key] ?? Infinity) - amount(account.spent, key) - amount(account.reserved, key);
      room[key] = Math.max(0, Math.min(room[key], left));
    }
  }
  return room;
}

/** The first key of which a call needs more than there is. */
function lacking(needed: Partial<Usage>, room: Room): keyof Room | undefined {
  return KEYS.find((key) => amount(needed, key) > room[key] + ROUNDING);
}

function shortfall(account: Account, needed: Partial<Usage>): string {
  const key = lacking(needed, roomIn([account])) ?? 'usd';
  const unit = { usd: 'USD', tokens: 'tokens', unpriced_tokens: 'tokens', agent_turns: 'agent turns' }[key];
  const spent = Number(amount(account.spent, key).toFixed(4));
  return `${spent} of ${account.budget()[key]} ${unit} spent, and the next model call does not fit in the rest`;
}

type Quote<Plan> = { reserve: Partial<Usage>; plan: Plan };

function quoteWithin<Plan>(spending: Spending<unknown, Plan>, accounts: Account[]): Quote<Plan> | undefined {
  const room = roomIn(accounts);
  const quote = spending.quote(room);
  return quote && !lacking(quote.reserve, room) ? quote : undefined;
}

/** Reserves before it awaits anything, so that no other call is admitted to the same room. */
async function withReservation<T, Plan>(visit: Visit, spending: Spending<T, Plan>, quote: Quote<Plan>): Promise<T> {
  const { reserve, plan } = quote;
  const call = performed(visit, spending, () => spending.perform(plan), reserve);
  const refund = Object.fromEntries(Object.entries(reserve).map(([key, value]) => [key, -value]));
  const settle = (): void => {
    for (const account of visit.accounts) {
      account.inFlight.delete(settled);
      if (account.inFlight.size === 0) account.reserved = noUsage();
      else addUsage(account.reserved, refund);
    }
  };
  const settled = call.then(settle, settle);
  for (const account of visit.accounts) {
    account.inFlight.add(settled);
    addUsage(account.reserved, reserve);
  }
  return call;
}

/** Makes the call once there is room for it, or says which budget has none. */
async function admit<T, Plan>(visit: Visit, spending: Spending<T, Plan>): Promise<{ value: T } | { short: string }> {
  const { accounts, signal } = visit;
  const full = spending.quote(ENDLESS);
  if (!full) throw new Error('A call has to fit in endless room');
  for (;;) {
    signal.throwIfAborted();
    const tight = accounts.filter((account) => lacking(full.reserve, roomIn([account])));
    const inFlight = tight.flatMap((account) => [...account.inFlight]);
    if (inFlight.length > 0) {
      await unlessAborted(Promise.race(inFlight), signal);
      continue;
    }
    const quote = tight.length === 0 ? full : quoteWithin(spending, accounts);
    if (quote) return { value: await withReservation(visit, spending, quote) };
    const spent = tight.findLast((account) => !quoteWithin(spending, [account])) ?? (tight[0] as Account);
    const short = shortfall(spent, full.reserve);
    if (spent.exhaust) throw spent.exhaust(short);
    return { short };
  }
}

/** The one place where a budget is enforced. */
export async function spend<T, Plan>(visit: Visit, spending: Spending<T, Plan>): Promise<T> {
  const known = replayed<T>(visit, spending);
  if (known) return known.value;
  for (let round = 1; ; round++) {
    const key = `${spending.key}:budget:${round}`;
    if (visit.node.decisions[key]) continue;
    // An open hold stands until a person releases it, even if room has come free since.
    const result = visit.node.holds[key]
      ? { short: '' }
      : await visit.activity.work(visit.signal, () => untilNotLost(() => admit(visit, spending)));
    if ('value' in result) return result.value;
    await hold(visit, { key, kind: 'budget', show: () => ({ message: `The run is out of budget: ${result.short}.` }) });
  }
}
