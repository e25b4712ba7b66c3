import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import pg from 'pg';
import { afterAll, beforeAll } from 'vitest';
import { postgres, temporal } from '../../bench/peers/servers.js';

/** Starts real servers on loopback, for the tests of one file. */
export function servers(...names: ('postgres' | 'temporal')[]) {
  const running: Record<string, Awaited<ReturnType<typeof postgres>>> = {};
  beforeAll(() => Promise.all(names.map(async (name) => (running[name] = await { postgres, temporal }[name]()))));
  afterAll(async () => {
    for (const server of Object.values(running)) {
      await server.stop(server === running.temporal ? 'SIGKILL' : 'SIGINT');
      fs.rmSync(server.folder, { recursive: true, force: true });
    }
  });
  /** The URL of a new, empty database. */
  async function database() {
    const { POSTGRES } = running.postgres.variables;
    const name = `d${randomBytes(6).toString('hex')}`;
    const client = new pg.Client(POSTGRES);
    await client.connect();
    await client.query(`CREATE DATABASE ${name}`).finally(() => client.end());
    return new URL(`/${name}`, POSTGRES).href;
  }
  return { running, database };
}
