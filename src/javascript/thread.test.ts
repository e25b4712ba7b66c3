import { EventEmitter } from 'node:events';
import { expect, test, vi } from 'vitest';
import { seatInThread } from './thread.ts';

const workers = vi.hoisted(() => []);

/** It answers each order with its script's body, but for an endless one. */
vi.mock('node:worker_threads', () => ({
  Worker: class extends EventEmitter {
    index = workers.push(this);
    ref() {}
    unref() {}
    terminate = vi.fn();
    postMessage({ launch }) {
      if (launch && launch.body !== 'endless') setImmediate(() => this.emit('message', launch.body));
    }
  },
}));

test('scripts share a few threads, and only a busy one that is left costs its thread', async () => {
  const bodies = Array.from({ length: 150 }, (_, n) => `return ${n}`);
  const seats = bodies.map((body) => seatInThread({ body }));
  expect(await Promise.all(seats.map((seat) => seat.ask({})))).toEqual(bodies);
  for (const seat of seats) seat.leave();

  const [busy, sibling] = ['endless', 'quick'].map((body) => seatInThread({ body }));
  const never = busy.ask({});
  expect(await sibling.ask({})).toBe('quick');
  busy.leave();
  expect(await never).toBe('The script was stopped.');
  expect(workers).toHaveLength(16);
  expect(workers.filter(({ terminate }) => terminate.mock.calls.length > 0)).toHaveLength(1);
});
