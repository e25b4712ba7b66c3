import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { storeContract } from './contract.fixture.ts';
import { openDatabase } from './database.ts';
import { guarded } from './faults.ts';
import { entry, eventsOf, newRun, started } from './records.fixture.ts';
import { scratchFolder } from './scratch.fixture.ts';
import { openStore } from './sqlite.ts';

storeContract(() => {
  const home = scratchFolder();
  return () => openStore(home);
});

function fresh() {
  const home = join(scratchFolder(), 'state', 'heddle');
  const store = openStore(home);
  onTestFinished(() => store.close());
  return { home, store, file: join(home, 'heddle.db') };
}

function refusal(words) {
  return { code: 'STORE-001', message: expect.stringContaining(words) };
}

test('the home is made on first use, for its user alone', async () => {
  const { home, store } = fresh();
  expect(existsSync(home)).toBe(false);
  await store.find('r');
  expect(statSync(home).mode & 0o777).toBe(0o700);
});

test('a home that others could enter is closed to them, and one that all share is left alone', async () => {
  const { home, store } = fresh();
  mkdirSync(home, { recursive: true });
  chmodSync(home, 0o1777);
  await expect(store.find('r')).rejects.toMatchObject(refusal('HEDDLE_HOME'));
  expect([statSync(home).mode & 0o7777, readdirSync(home)]).toEqual([0o1777, []]);
  chmodSync(home, 0o755);
  await store.find('r');
  expect(statSync(home).mode & 0o777).toBe(0o700);
});

test('every connection logs ahead and syncs each commit', () => {
  const home = scratchFolder();
  for (const db of [openDatabase(home), openDatabase(home)]) {
    const settings = { ...db.get('PRAGMA journal_mode'), ...db.get('PRAGMA synchronous') };
    db.close();
    expect(settings).toEqual({ journal_mode: 'wal', synchronous: 2 });
  }
});

test('a large text or structure is stored once, and its room comes back with its last run', async () => {
  const { home, store, file } = fresh();
  const rows = Array.from({ length: 20_000 }, (_, id) => ({ id, name: `row ${id}` }));
  const value = { text: 'x'.repeat(500_000), rows };
  for (const run of ['r1', 'r2']) {
    const lease = await started(store, run, { value });
    await lease.append({ entries: [entry(2, value.text), entry(3, [rows]), entry(4, { outputs: value })] });
    await lease.release();
  }
  store.close();
  expect(statSync(file).size).toBeLessThan(1.2 * JSON.stringify(value).length);
  for (const run of ['r1', 'r2']) await store.remove(run);
  store.close();
  expect(statSync(file).size).toBeLessThan(100_000);
  expect(readdirSync(join(home, 'runs'))).toEqual([]);
});

test('an append writes as much to a long run as to a short one', async () => {
  const { store, file } = fresh();
  const lease = await started(store, 'r1');
  const observer = new Database(file);
  onTestFinished(() => observer.close());
  async function pagesWritten(from) {
    observer.pragma('wal_checkpoint(TRUNCATE)');
    for (let seq = from; seq < from + 100; seq++) await lease.append({ entries: [entry(seq)] });
    return observer.pragma('wal_checkpoint(PASSIVE)')[0].log;
  }
  const early = await pagesWritten(2);
  await lease.append({ entries: Array.from({ length: 20_000 }, (_, index) => entry(index + 102)) });
  expect(await pagesWritten(20_102)).toBeLessThan(1.2 * early);
});

test('a page of large events is short', async () => {
  const { store } = fresh();
  const entries = Array.from({ length: 12 }, (_, index) => entry(index + 1, 'x'.repeat(400_000)));
  await (await store.create(newRun('r1'))).append({ entries });
  for await (const page of store.entries('r1')) expect(page.length).toBeLessThan(4);
  expect(await eventsOf(store, 'r1')).toHaveLength(12);
});

test('a run that never started leaves no folder', async () => {
  const { home, store } = fresh();
  await (await store.create(newRun('r1'))).release();
  expect(readdirSync(join(home, 'runs'))).toEqual([]);
});

test('a store of a newer format is refused', async () => {
  const { store, file } = fresh();
  await started(store, 'r1');
  store.close();
  new Database(file).exec('PRAGMA user_version = 2').close();
  await expect(store.find('r')).rejects.toMatchObject(refusal('Upgrade Heddle'));
});

test('a damaged store, a missing value and a home that is a file each say what to do', async () => {
  const { store, file } = fresh();
  await started(store, 'r1', { value: 'x'.repeat(2000) });
  store.close();
  new Database(file).exec('DELETE FROM blobs').close();
  await expect(eventsOf(store, 'r1')).rejects.toMatchObject(refusal('damaged'));
  store.close();
  writeFileSync(file, 'Not a database. '.repeat(100));
  await expect(store.list('/project')).rejects.toMatchObject(refusal('damaged'));
  await expect(openStore(file).list('/project')).rejects.toMatchObject(refusal('Set HEDDLE_HOME'));
});

test('the log of a database that was deleted is never played into a new one', async () => {
  const { home, store, file } = fresh();
  await started(store, 'r1');
  const log = readFileSync(`${file}-wal`);
  store.close();
  rmSync(file);
  writeFileSync(`${file}-wal`, log);
  await expect(store.find('r')).rejects.toMatchObject(refusal('delete heddle.db-wal'));
  rmSync(`${file}-wal`);
  expect(await store.find('r')).toEqual([]);
  store.close();
  expect(readdirSync(home).sort()).toEqual(['heddle.db', 'runs']);
});

test('a full database is a full disk, and a bug is not a fault of the store', () => {
  const db = new Database(':memory:').exec('CREATE TABLE t (x); PRAGMA max_page_count = 2');
  expect(() => guarded('/home', () => db.exec('INSERT INTO t VALUES (zeroblob(99999))'))).toThrow('the disk is full.');
  expect(() => guarded('/home', () => db.missing())).toThrow(TypeError);
});
