// Heddle beside six other engines. Arguments narrow it to some engines or workloads: `heddle mastra chain`.
import fs from 'node:fs';
import { BARE_SANDBOX, childProcess, syncedCommit } from './lib/floors.js';
import { best, figure, report } from './lib/measure.js';
import { emptyNode, temporaryFolder } from './lib/scratch.js';
import { ENGINES, whyNoPeers } from './peers/engines.js';
import { reportTargets, WORKLOADS } from './peers/targets.js';

const CUT_OFF_MS = 15_000;
/** A cell is run again for as long as it has taken less than this. */
const CELL_MS = 3000;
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

function bestRun(engine, workload, variables) {
  const runs = [];
  for (const end = Date.now() + CELL_MS; runs.length < MOST_RUNS && Date.now() < end; ) {
    const folder = temporaryFolder();
    try {
      runs.push(engine.run({ workload, size: WORKLOADS[workload].size, folder, variables, timeout: CUT_OFF_MS }));
    } catch (error) {
      if (error.code === 'ETIMEDOUT') return { over: CUT_OFF_MS };
      throw error;
    }
    fs.rmSync(folder, { recursive: true });
  }
  return runs.sort((a, b) => a.ms - b.ms)[0];
}

async function column(engine, workloads) {
  const { title, syncs = false, isCommand = false, only } = engine;
  let version;
  let server;
  try {
    version = engine.package && versionOf(engine);
    server = await engine.server?.();
  } catch (error) {
    console.log(`  ${title} is left out: ${error.message}.`);
    return undefined;
  }
  const cells = {};
  for (const workload of workloads.filter((name) => !only || only.includes(name))) {
    const { ms, peakMb, over } = (cells[workload] = bestRun(engine, workload, server?.variables));
    console.log(
      `  ${title}, ${workload}: ${over ? `over ${figure(over)} ms` : `${figure(ms)} ms, ${figure(peakMb)} MB`}`,
    );
  }
  await server?.stop();
  return { title, version, syncs, isCommand, cells };
}

const floors = await best({
  'an empty Node process': emptyNode,
  'a synced commit': syncedCommit,
  'a synced commit of 20 KB': () => syncedCommit(WORKLOADS.payload.bytes),
  'a child process': () => childProcess(['true']),
  'a child process under bubblewrap': () => childProcess(BARE_SANDBOX),
});
for (const [what, value] of Object.entries(floors)) report({ what: `Floor: ${what}`, value });

const workloads = chosen(WORKLOADS);
const columns = {};
for (const name of chosen(ENGINES)) {
  const measured = await column(ENGINES[name], workloads);
  if (measured) columns[name] = measured;
}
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
