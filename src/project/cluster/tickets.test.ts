import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { openTickets } from './tickets.ts';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function office() {
  const [asked, closed, taken] = [[], [], []];
  const tickets = openTickets({
    open: (id) => new Promise((seat) => asked.push({ id, seat })),
    close: (id) => closed.push(id),
  });
  const seat = async (at) => (asked[at].seat(), vi.advanceTimersByTimeAsync(0));
  return { tickets, asked, closed, taken, seat, want: () => tickets.want((ticket) => taken.push(ticket)) };
}

test('items pass a seat on, and one that nobody wants is closed', async () => {
  const { tickets, asked, closed, taken, seat, want } = office();
  want();
  want();
  await seat(0);
  tickets.giveBack(taken[0]);
  tickets.giveBack(taken[1]);
  want();
  expect([asked.length, taken.map(({ id }) => id)]).toEqual([2, Array(3).fill(asked[0].id)]);
  await seat(1);
  vi.advanceTimersByTime(1000);
  expect(closed).toEqual([asked[1].id]);
});

test('a run that has had a seat for long gives it back, and its next item waits its turn', async () => {
  const { tickets, asked, closed, taken, seat, want } = office();
  want();
  await seat(0);
  want();
  vi.advanceTimersByTime(60_000);
  tickets.giveBack(taken[0]);
  expect([closed, taken.length]).toEqual([[asked[0].id], 1]);
  await seat(1);
  expect(taken[1].id).toBe(asked[1].id);
});
