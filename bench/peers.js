// Heddle beside six other engines. Arguments narrow it to some engines or workloads: `heddle mastra chain`.
import fs from 'node:fs';
import { BARE_SANDBOX, bareRun, childProcess, syncedCommit } from './lib/floors.js';
import { best, figure, report } from './lib/measure.js';
import { emptyNode, temporaryFolder } from './lib/scratch.js';
import { ENGINES, whyNoPeers } from './peers/engines.js';
import { reportTargets, WORKLOADS } from './peers/targets.js';

const CUT_OFF_MS = 15_000;
/** A cell is run again for as long as it has taken less than this. */
const CELL_MS = 5000;
const MOST_RUNS = 15;

const words = process.argv.slice(2);
const known = [...Object.keys(ENGINES), ...Object.keys(WORKLOADS)];
const unknown = words.find((word) => !known.includes(word));
if (unknown) {
  console.error(`"${unknown}" is no engine and no workload. There are: ${known.join(', ')}.`);
  process.exit(2);
}

function chosen(table) {
  const named = Object.keys(table).filter((name) => words.includes(name));
  return named.length > 0 ? named : Object.keys(table);
}

function versionOf({ package: name, isCommand }) {
  const manifest = new URL(`peers/node_modules/${name}/package.json`, import.meta.url);
  const missing = whyNoPeers(isCommand);
  if (missing) throw new Error(`it needs ${missing}`);
  return JSON.parse(fs.readFileSync(manifest, 'utf8')).version;
}

function tryOnce({ engine, server }, workload) {
  const [folder, { size }] = [temporaryFolder(), WORKLOADS[workload]];
  try {
    return engine.run({ workload, size, folder, variables: server?.variables, timeout: CUT_OFF_MS });
  } catch (error) {
    if (error.code === 'ETIMEDOUT') return { over: CUT_OFF_MS };
    throw error;
  } finally {
    fs.rmSync(folder, { recursive: true, maxRetries: 5 });
  }
}

/** The engines take turns, so that a slow spell of the machine falls on all of them. */
function measureRow(entrants, workload) {
  const spent = new Map(entrants.map((entrant) => [entrant, 0]));
  for (let round = 0; round < MOST_RUNS; round++) {
    for (const entrant of entrants.filter((each) => spent.get(each) < CELL_MS)) {
      const began = Date.now();
      const tried = tryOnce(entrant, workload);
      if (round === 0 || tried.ms < entrant.cells[workload].ms) entrant.cells[workload] = tried;
      spent.set(entrant, spent.get(entrant) + Date.now() - began);
    }
  }
  for (const { engine, cells } of entrants) {
    const { ms, peakMb, over } = cells[workload];
    const took = over ? `over ${figure(over)} ms` : `${figure(ms)} ms, ${figure(peakMb)} MB`;
    console.log(`  ${engine.title}, ${workload}: ${took}`);
  }
}

async function enter(name) {
  const engine = ENGINES[name];
  try {
    return [{ name, engine, version: engine.package && versionOf(engine), server: await engine.server?.(), cells: {} }];
  } catch (error) {
    console.log(`  ${engine.title} is left out: ${error.message}.`);
    return [];
  }
}

/** Gives a column of the table for each of these engines that can run here. */
async function measureTogether(names, workloads) {
  const entrants = (await Promise.all(names.map(enter))).flat();
  for (const workload of workloads) {
    const able = entrants.filter(({ engine }) => engine.only?.includes(workload) ?? true);
    measureRow(able, workload);
  }
  for (const { server } of entrants) await server?.stop();
  return entrants.map(({ name, engine: { title, syncs = false, isCommand = false }, version, cells }) => [
    name,
    { title, version, syncs, isCommand, cells },
  ]);
}

const floors = await best({
  'an empty Node process': emptyNode,
  'a synced commit': syncedCommit,
  'a synced commit of 20 KB': () => syncedCommit(WORKLOADS.payload.bytes),
  'a child process': () => childProcess(['true']),
  'a child process under bubblewrap': () => childProcess(BARE_SANDBOX),
  'a bare process that commits four times, makes one sandbox, asks git and signs': bareRun,
});
for (const [what, value] of Object.entries(floors)) report({ what: `Floor: ${what}`, value });

const workloads = chosen(WORKLOADS);
const names = chosen(ENGINES);
// A server works even when it is idle, so it runs for its own engine alone.
const withServer = names.filter((name) => ENGINES[name].server);
const measured = [];
for (const group of [names.filter((name) => !withServer.includes(name)), ...withServer.map((name) => [name])]) {
  measured.push(...(await measureTogether(group, workloads)));
}
const columns = Object.fromEntries(measured.sort(([a], [b]) => names.indexOf(a) - names.indexOf(b)));
for (const workload of workloads) {
  const cells = Object.entries(columns).flatMap(([name, { cells: all }]) =>
    all[workload] ? [[name, all[workload]]] : [],
  );
  const commitMs = floors[WORKLOADS[workload].bytes ? 'a synced commit of 20 KB' : 'a synced commit'];
  reportTargets(workload, Object.fromEntries(cells), commitMs);
}
process.send?.({
  peers: { workloads: workloads.map((name) => [name, WORKLOADS[name].title]), columns: Object.values(columns) },
});
