// Another process on the same store: `node process.fixture HOME PART RUN`. It starts on its first line of input.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { signingKey } from './key.ts';
import { entry, flight, newRun, started } from './records.fixture.ts';
import { openStore } from './sqlite.ts';

const [home, part, run] = process.argv.slice(2);
const store = openStore(home);
const say = (value) => console.log(JSON.stringify(value));

const parts = {
  /** Keeps a run, and starts a child that outlives this process. */
  async own() {
    await started(store, run);
    globalThis.gc();
    say(spawn('sleep', ['30'], { stdio: 'ignore', detached: true }).pid);
  },
  async claim() {
    say((await store.claim(run)) !== undefined);
  },
  async ask() {
    for (say('asking'); ; ) await store.owned(run);
  },
  async arrive() {
    const lease = await store.create(newRun(run));
    const { signer } = signingKey(home);
    const rival = await store.takeOff(flight(run, run));
    for (let seq = 1; seq <= 20; seq++) await lease.append({ entries: [entry(seq, `${seq}`.repeat(2000))] });
    say({ signer, flies: rival === undefined });
  },
  async fill() {
    const lease = await started(store, run);
    for (let seq = 2; ; seq++) {
      const fault = await lease.append({ entries: [entry(seq, `${seq} `.repeat(9000))] }).catch((error) => error);
      if (fault) return say({ committed: seq - 1, ...fault.failure });
    }
  },
};

say('ready');
await once(process.stdin, 'data');
await parts[part]();
