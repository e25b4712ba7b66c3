import { randomBytes } from 'node:crypto';
import { describe, expect, onTestFinished, test } from 'vitest';
import { storeContract } from '../../src/store/contract.fixture.ts';
import { connectPostgres } from '../../src/store/postgres/connection.ts';
import { postgresStore } from '../../src/store/postgres/store.ts';
import { entry, eventsOf, started } from '../../src/store/records.fixture.ts';
import { until } from '../scratch.ts';
import { servers } from './servers.fixture.ts';

const { database, running } = servers('postgres');

async function open(url, leaseMs = 60_000) {
  const connection = await connectPostgres(url);
  const store = postgresStore(connection, leaseMs);
  onTestFinished(() => store.close());
  return { store, connection };
}

// It comes first, since the server's recovery takes longer with each database.
test('an append waits for a server that restarts', async () => {
  const { store } = await open(await database());
  const lease = await started(store, 'r1');
  await running.postgres.stop('SIGQUIT');
  const appended = lease.append({ entries: [entry(2)] });
  await running.postgres.start();
  await appended;
  expect(await eventsOf(store, 'r1')).toHaveLength(2);
});

describe('the contract', () => {
  storeContract(async () => {
    const url = await database();
    const opened = await Promise.all([open(url), open(url)]);
    return () => opened.pop().store;
  });
});

test('a lease that has lapsed is taken over, and its holder can write no more', async () => {
  const url = await database();
  const [{ store }, { store: other, connection }] = [await open(url), await open(url)];
  const old = await started(store, 'r1');
  await connection.query('UPDATE heddle.runs SET lease_until = now()');
  const next = await other.claim('r1');
  const parcel = { place: 1, capture: '{}', bundle: Buffer.from('x') };
  await expect(old.append({ entries: [entry(2)], parcel })).rejects.toThrow('no longer drives');
  expect(await connection.query('SELECT FROM heddle.parcels')).toEqual([]);
  await old.release();
  await next.append({ entries: [entry(2, 'mine')] });
  expect(await eventsOf(other, 'r1', 1)).toMatchObject([{ value: 'mine' }]);
});

test('a holder hears that its lease has passed to another', async () => {
  const { store, connection } = await open(await database(), 1200);
  const lease = await started(store, 'r1');
  await connection.query('UPDATE heddle.runs SET lease = gen_random_uuid()');
  await until(() => lease.lapsed.aborted);
  expect(lease.lapsed.aborted).toBe(true);
});

test('a commit whose answer was lost is not made twice', async () => {
  const connection = await connectPostgres(await database());
  const twice = async (...statement) => (await connection.query(...statement), connection.query(...statement));
  const store = postgresStore({ ...connection, query: twice }, 60_000);
  onTestFinished(() => store.close());
  await (await started(store, 'r1')).append({ entries: [entry(2)] });
  expect(await eventsOf(store, 'r1')).toHaveLength(2);
});

test('an older database is upgraded with its runs, and a newer one is refused', async () => {
  const url = await database();
  const { store, connection } = await open(url);
  await started(store, 'r1');
  await connection.query('DROP TABLE heddle.errands, heddle.seats, heddle.packs, heddle.histories CASCADE');
  await connection.query('ALTER TABLE heddle.runs DROP history, DROP origin');
  await connection.query('DELETE FROM heddle.migrations WHERE version > 1');
  expect(await (await open(url)).store.find('r')).toEqual(['r1']);
  expect(await connection.query('SELECT FROM heddle.seats')).toEqual([]);
  await connection.query('INSERT INTO heddle.migrations VALUES (999)');
  await expect(connectPostgres(url)).rejects.toThrow('A newer Heddle');
});

test('a database that is not there is named, and the password is not', async () => {
  const password = randomBytes(8).toString('hex');
  const url = new URL('/absent', await database());
  const error = await connectPostgres(url.href, password).catch((thrown) => thrown);
  expect(error).toMatchObject({ code: 'STORE-001', message: expect.stringContaining(`${url.host}/absent`) });
  expect(error.message).not.toContain(password);
});
