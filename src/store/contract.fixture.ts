import { describe, expect, onTestFinished, test } from 'vitest';
import { entry, eventsOf, flight, newRun, PROGRAM, started } from './records.fixture.ts';
import type { Store } from './store.ts';

const REFUSED = { code: 'STORE-001' };
const CANCEL = { type: 'cancel', by: 'ann' };

/** What every store has to do. `place` makes an empty place for runs, and gives the way to open a store on it. */
export function storeContract(place: () => (() => Store) | Promise<() => Store>) {
  /** `other` stands for another process. */
  const check = (name, body) =>
    test(name, async () => {
      const open = await place();
      const [store, other] = [open(), open()];
      onTestFinished(() => [store, other].forEach((each) => each.close()));
      await body(store, other);
    });

  describe('the journal', () => {
    check('a run and its program come into being with its first commit', async (store, other) => {
      const lease = await store.create(newRun('r1'));
      expect(await other.find('r')).toEqual([]);
      await expect(other.program('r1')).rejects.toMatchObject({ code: 'RUN-011' });
      await lease.append({ entries: [entry(1)], summary: { run: 'r1', status: 'running' } });
      expect(await other.find('r')).toEqual(['r1']);
      expect(await other.program('r1')).toEqual(PROGRAM);
      expect([await other.snapshot('r1'), await other.seal('r1')]).toEqual([undefined, undefined]);
    });

    check('a batch that is out of turn is refused whole', async (store) => {
      const lease = await started(store, 'r1');
      const letter = await store.post('r1', CANCEL);
      const rest = { summary: { status: 'failed' }, snapshot: { seq: 2, state: '{}' }, handled: [letter] };
      for (const seqs of [[1], [3], [2, 4], [2, 2]]) {
        await expect(lease.append({ entries: seqs.map((seq) => entry(seq)), ...rest })).rejects.toMatchObject(REFUSED);
      }
      expect(await eventsOf(store, 'r1')).toHaveLength(1);
      expect(await store.summary('r1')).toMatchObject({ status: 'running' });
      expect([await store.snapshot('r1'), await store.pending('r1', letter)]).toEqual([undefined, true]);
      await lease.append({ entries: [entry(2)] });
    });

    check('a refused first batch leaves no run, and can be made again', async (store) => {
      const lease = await store.create(newRun('r1'));
      await expect(lease.append({ entries: [entry(2)] })).rejects.toMatchObject(REFUSED);
      expect(await store.find('r1')).toEqual([]);
      await lease.append({ entries: [entry(1)] });
      expect(await store.program('r1')).toEqual(PROGRAM);
    });

    check('events come back exactly as they went in', async (store, other) => {
      const text = 'é "q" \\ \0 \u0001 \u2028 \ud800 😀 \r\n]}';
      const values = [text, text.repeat(3000), { z: 1, a: [text.repeat(99)], 7: 1e21 }, JSON.parse('{"__proto__":[]}')];
      const entries = values.map((value, index) => entry(index + 1, value));
      await (await store.create(newRun('r1'))).append({ entries });
      const read = [];
      for await (const page of other.entries('r1')) read.push(...page);
      expect(read.map(({ event, hash }) => [JSON.stringify(event), hash])).toEqual(
        entries.map((e) => [e.json, e.hash]),
      );
    });

    check('a long run is read in pages from any event, apart from other runs', async (store) => {
      const lease = await started(store, 'r1');
      await started(store, 'r2');
      await lease.append({ entries: Array.from({ length: 2999 }, (_, index) => entry(index + 2)) });
      for await (const page of store.entries('r1')) expect(page.length).toBeLessThan(3000);
      const seqs = (await eventsOf(store, 'r1', 1000)).map(({ seq }) => seq);
      expect(seqs).toEqual(Array.from({ length: 2000 }, (_, index) => index + 1001));
      expect(await eventsOf(store, 'r2')).toHaveLength(1);
      expect([await eventsOf(store, 'r1', 3000), await eventsOf(store, 'none')]).toEqual([[], []]);
    });

    check('a summary, a snapshot and a seal each stand until the next', async (store, other) => {
      const lease = await started(store, 'r1');
      const records = (n) => ({ summary: { status: 'failed', n }, snapshot: { seq: n, state: `${n}` }, seal: { n } });
      for (const n of [2, 3]) await lease.append({ entries: [entry(n)], ...records(n) });
      await lease.append({ entries: [entry(4)] });
      const [summary, snapshot, seal] = [await other.summary('r1'), await other.snapshot('r1'), await other.seal('r1')];
      expect({ summary, snapshot, seal }).toEqual(records(3));
    });

    check('runs are listed a page at a time, and by status', async (store) => {
      for (const run of ['a', 'b', 'c', 'd']) await started(store, run, { status: run === 'c' ? 'failed' : 'held' });
      const page = async (wanted) => (await store.list('/project', wanted)).map(({ run }) => run).join('');
      expect(await page({ limit: 2 })).toBe('dc');
      expect(await page({ limit: 2, before: 'b' })).toBe('a');
      expect(await page({ limit: 2, statuses: ['held', 'running'] })).toBe('db');
    });

    check('runs are listed by project, newest first, and found by a plain prefix', async (store) => {
      for (const run of ['ab', 'ba', 'aa']) await started(store, run);
      await started(store, 'ac', { project: '/other' });
      expect((await store.list('/project')).map(({ run }) => run)).toEqual(['aa', 'ba', 'ab']);
      expect((await store.find('a')).toSorted()).toEqual(['aa', 'ab', 'ac']);
      for (const prefix of ['%', 'a_', '*', 'A', 'aaa']) expect(await store.find(prefix)).toEqual([]);
    });
  });

  describe('owners', () => {
    check('a run has one owner at a time', async (store, other) => {
      const lease = await started(store, 'r1');
      expect([await store.claim('r1'), await other.claim('r1')]).toEqual([undefined, undefined]);
      expect([await store.owned('r1'), await other.owned('r1')]).toEqual([true, true]);
      await lease.release();
      expect(await other.owned('r1')).toBe(false);
      const next = await other.claim('r1');
      await lease.release();
      await expect(lease.append({ entries: [entry(2)] })).rejects.toMatchObject(REFUSED);
      expect(await store.owned('r1')).toBe(true);
      await next.append({ entries: [entry(2)] });
    });

    check('closing a store ends its leases', async (store, other) => {
      await started(store, 'r1');
      store.close();
      expect(await other.claim('r1')).toBeDefined();
    });

    check('a run cannot be created twice, nor claimed before it exists', async (store, other) => {
      expect([await store.claim('r1'), await store.owned('r1')]).toEqual([undefined, false]);
      await (await started(store, 'r1')).release();
      await expect(other.create(newRun('r1'))).rejects.toMatchObject(REFUSED);
    });

    check('letters wait, oldest first, for the commit that answers them', async (store, other) => {
      const lease = await started(store, 'r1');
      await started(store, 'r2');
      await other.post('r2', CANCEL);
      const requests = [CANCEL, { type: 'resume', by: 'bob' }];
      const ids = [await other.post('r1', requests[0]), await other.post('r1', requests[1])];
      expect(await lease.inbox()).toEqual(ids.map((id, index) => ({ id, request: requests[index] })));
      await lease.append({ entries: [], handled: [ids[1]] });
      expect([await other.pending('r1', ids[0]), await other.pending('r1', ids[1])]).toEqual([true, false]);
      expect(ids).not.toContain(await other.post('r1', CANCEL));
    });
  });

  describe('flights', () => {
    check('another implementation is turned away in the same context, until the first lands', async (store, other) => {
      await store.create(newRun('r1'));
      expect(await store.takeOff(flight('r1', 'fast'))).toBeUndefined();
      expect(await store.takeOff(flight('r1', 'fast'))).toBeUndefined();
      expect(await other.takeOff(flight('r2', 'slow'))).toEqual(flight('r1', 'fast'));
      expect(await other.takeOff(flight('r2', 'slow', 'elsewhere'))).toBeUndefined();
      expect(await other.takeOff(flight('r3', 'fast'))).toBeUndefined();
      await store.land(flight('r1', 'fast'));
      expect(await other.takeOff(flight('r2', 'slow'))).toBeUndefined();
    });

    for (const status of ['held', 'running', 'interrupted', 'cancelled']) {
      check(`a run that was left ${status} is ${status === 'held' ? '' : 'not '}in flight`, async (store, other) => {
        const lease = await started(store, 'r1');
        await store.takeOff(flight('r1', 'fast'));
        await lease.append({ entries: [entry(2)], summary: { status } });
        await lease.release();
        expect(await other.takeOff(flight('r2', 'slow'))).toEqual(status === 'held' ? flight('r1', 'fast') : undefined);
      });
    }
  });

  describe('removal', () => {
    check('a run with an owner stays', async (store, other) => {
      await started(store, 'r1');
      expect([await other.remove('r1'), await other.remove('none')]).toEqual([false, false]);
      expect(await other.find('r')).toEqual(['r1']);
    });

    check("all that was a run's goes with it, and nothing that another shares", async (store) => {
      const value = 'shared '.repeat(1000);
      for (const run of ['r1', 'r2']) {
        await (await started(store, run, { status: 'held', value })).release();
        await store.cache(`key of ${run}`, { value }, run);
      }
      const letter = await store.post('r2', CANCEL);
      await store.takeOff(flight('r2', 'fast'));
      expect(await store.remove('r2')).toBe(true);
      expect([await store.find('r'), await eventsOf(store, 'r2')]).toEqual([['r1'], []]);
      expect([await store.cached('key of r2'), await store.pending('r2', letter)]).toEqual([undefined, false]);
      expect(await store.takeOff(flight('r3', 'slow'))).toBeUndefined();
      expect(await eventsOf(store, 'r1')).toMatchObject([{ value }]);
      expect([await store.cached('key of r1'), await store.program('r1')]).toEqual([{ value }, PROGRAM]);
      await started(store, 'r3');
      expect(await eventsOf(store, 'r3')).toMatchObject([{ value: 1 }]);
    });
  });
}
