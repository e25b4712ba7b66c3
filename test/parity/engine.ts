// Runs a generated program on the real engine and the real store, in the world that the reference model had.
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
// The engine loads this when first needed. Loaded now, no strand waits for the disk while the schedule moves on.
import '../../src/program/cel.ts';
import { HeddleError } from '../../src/program/errors.ts';
import { assembleProject } from '../../src/project/project.ts';
import { openStore } from '../../src/store/sqlite.ts';
import { dice, verdictOf } from './world.ts';

const DEATH = new HeddleError('STORE-001', 'The process has died.');
const QUICK_FOLDER = fs.existsSync('/dev/shm') ? '/dev/shm' : tmpdir();
/** The engine commits once in each turn of the event loop in which anything moved. */
const QUIET_TURNS = 3;
const cents = (usd) => Math.round(usd * 100);

function agentOf(world) {
  /** For each address, the attempts whose call was made. */
  const paid = new Map();
  return async ({ address, attempt, signal, spend }) => {
    if (!paid.has(address)) paid.set(address, new Set());
    const nth = [...paid.get(address)].filter((earlier) => earlier < attempt).length + 1;
    const reply = world.reply(address, nth);
    await world.turn(`ask ${address} ${nth}`, signal);
    await spend({
      key: 'model',
      kind: 'model',
      quote: () => ({ reserve: { usd: reply.worst / 100, agent_turns: 1 }, plan: null }),
      async perform() {
        await world.turn(`reply ${address} ${nth}`, signal);
        return { value: null, usage: { usd: reply.cents / 100, agent_turns: 1 } };
      },
    });
    paid.get(address).add(attempt);
    await world.turn(`finish ${address} ${nth}`, signal);
    if (reply.broken) throw new HeddleError('RUN-010', 'The model broke.');
    return { report: reply.text, result: reply.result, status: reply.status };
  };
}

/** Reads what reaches the store. */
function bookkeeper() {
  const reserved = new Map();
  const books = { commits: 0, lost: 0, commands: 0, commanding: false, probes: new Map() };
  function read({ event }) {
    const { type, kind, address } = event;
    if (type === 'run.started') books.run = event.start.run;
    if (type === 'effect.started' && event.reserved) reserved.set(address, cents(event.reserved.usd));
    if (kind === 'command') books.commanding = type === 'effect.started';
    if (type === 'effect.finished') {
      reserved.delete(address);
      if (kind === 'command') books.commands += 1;
      const probed = kind === 'tool' && event.value?.args.path;
      if (probed) books.probes.set(probed, (books.probes.get(probed) ?? 0) + 1);
    }
    if (type !== 'run.resumed') return;
    for (const amount of reserved.values()) books.lost += amount;
    reserved.clear();
    books.commanding = false;
  }
  return { books, read };
}

export function openPlace() {
  const top = fs.mkdtempSync(path.join(QUICK_FOLDER, 'heddle-parity-'));
  const [cwd, home] = [path.join(top, 'project'), path.join(top, 'state')];
  fs.mkdirSync(path.join(cwd, '.heddle/workflows'), { recursive: true });
  fs.writeFileSync(
    path.join(cwd, '.heddle/config.yaml'),
    'model: ollama/model\nsandbox: "off"\nprices: {ollama/model: {input: 1, output: 1}}\n',
  );
  const store = openStore(home);
  const open = (run, parts = {}) =>
    assembleProject(
      { cwd, env: { PATH: process.env.PATH, HOME: top, HEDDLE_HOME: home }, tools: { probe: { run } } },
      parts,
    );
  return {
    store,
    open,
    /** Writes the program, and gives its bounds; or nothing, if the check refuses it. */
    async boundsOf({ workflows }) {
      for (const [name, workflow] of Object.entries(workflows))
        fs.writeFileSync(path.join(cwd, `.heddle/workflows/${name}.yaml`), JSON.stringify(workflow));
      const refused = (error) => (error.failure?.diagnostics?.every(isAboutRoutes) ? undefined : Promise.reject(error));
      return (
        await open(() => null)
          .explain('main')
          .catch(refused)
      )?.bounds;
    },
    close() {
      store.close();
      fs.rmSync(top, { recursive: true, force: true });
    },
  };
}

const isAboutRoutes = ({ severity, code }) => severity !== 'error' || code === 'FLOW-005' || code === 'FLOW-006';

export async function execute(place, { seed, crashes, inputs }, world, reached) {
  const { books, read } = bookkeeper();
  const fate = dice(seed, 'fate');
  let [stop, dying, blows] = [new AbortController(), false, 0];
  const mortal = (lease) => ({
    ...lease,
    async append(batch) {
      const blow =
        crashes === 'at commits' && blows < 8 && fate.chance(0.12) && fate.pick(['kill', 'kill', 'interrupt']);
      if (blow) blows += 1;
      if (blow) reached(`${blow} at a commit`);
      if (dying || blow === 'kill') throw DEATH;
      await lease.append(batch);
      books.commits += 1;
      batch.entries.forEach(read);
      if (blow) stop.abort();
    },
  });
  const store = {
    ...place.store,
    create: async (fresh) => mortal(await place.store.create(fresh)),
    claim: async (run) => mortal(await place.store.claim(run)),
  };
  async function probe(args, { signal }) {
    const nth = (books.probes.get(args.path) ?? 0) + 1;
    await world.turn(`tool ${args.path} ${nth}`, signal);
    if (world.toolBreaks(args.path, nth)) throw new Error('The tool broke.');
    return { path: args.path };
  }
  const project = place.open(probe, { store, agent: agentOf(world) });

  async function drive({ act, value, ...options }) {
    [stop, dying] = [new AbortController(), false];
    const how = { ...options, signal: stop.signal };
    const subject = { run: ['main'], answer: [books.run, value] }[act] ?? [books.run];
    const driven = { over: false };
    const stopped = project[act](...subject, how).finally(() => (driven.over = true));
    const outcome = stopped.catch((error) => error);
    // Work that arrives counts too: loading a module takes any number of turns, and the first commit comes after it.
    const moves = () => books.commits + world.arrivals;
    for (let [quiet, seen] = [0, moves()]; !driven.over; await nextTurn()) {
      quiet = seen === moves() && !books.commanding ? quiet + 1 : 0;
      seen = moves();
      if (quiet < QUIET_TURNS) continue;
      quiet = 0;
      if (world.tick() !== 'crash') continue;
      dying = true;
      stop.abort();
    }
    const result = await outcome;
    if (result instanceof Error && result !== DEATH) throw result;
  }

  for (let action = { act: 'run', inputs }; action; ) {
    const before = books.commits;
    await drive(action);
    // A request that never reached the disk is made again.
    if (books.commits === before) continue;
    const { status, holds } = await project.summary(books.run);
    action = status === 'interrupted' ? { act: 'resume' } : world.respond(status, holds);
  }

  const { status, error, outputs, usage, steps } = await project.show(books.run);
  const proved = status === 'held' || (await project.verify(books.run)).ok;
  await place.store.remove(books.run);
  if (books.lost > 0) reached('a lost reservation');
  const results = steps.map(({ address, result, error: fault }) => [
    address,
    verdictOf(address, fault?.code ?? result),
  ]);
  const spent = { cents: cents(usage.usd), turns: usage.agent_turns, commands: books.commands };
  return { status, code: error?.code, outputs, steps: new Map(results), ...spent, lost: books.lost, proved };
}
