// A cluster on loopback: what a step costs, what three workers gain, and what held runs cost. It takes minutes.
// Arguments narrow it to some of `chain`, `spread` and `held`.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { openProject } from 'heddle';
import pg from 'pg';
import { best, report, timed } from './lib/measure.js';
import { scratch, temporaryFolder } from './lib/scratch.js';
import { ENGINES, whyNoPeers } from './peers/engines.js';
import { postgres, temporal } from './peers/servers.js';

const [STEPS, ITEMS, HELD, MODEL_MS] = [1000, 300, 1000, 2000];
const wanted = (part) => process.argv.length === 2 || process.argv.includes(part);

const servers = await Promise.all([postgres(), temporal()]).catch((error) => {
  console.log(`The cluster is left out: ${error.message}.`);
  process.exit(0);
});
const variables = Object.assign({}, ...servers.map((server) => server.variables));

const model = createServer((request, response) => {
  const usage = { prompt_tokens: 100, completion_tokens: 10 };
  const chunk = { choices: [{ delta: { content: 'Done.' }, finish_reason: 'stop' }], usage };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  request.resume();
  setTimeout(() => response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`), MODEL_MS);
}).listen(0, '127.0.0.1');
await once(model, 'listening');

const chainOf = (length) => ({
  steps: Array.from({ length }, (_, at) => ({ name: `s${at}`, invoke: { tool: 'work' } })),
});
const project = scratch({
  '.heddle/config.yaml': {
    cluster: { temporal: variables.TEMPORAL, postgres: variables.POSTGRES },
    model: 'local/m',
    providers: { local: { type: 'openai-compatible', base_url: `http://127.0.0.1:${model.address().port}/v1` } },
    limits: { max_concurrent_agents: 24 },
  },
  chain: chainOf(STEPS),
  one: chainOf(1),
  ask: 'steps: [{name: ask, agent: review}]',
  asks: `inputs: [{name: items, type: "integer[]"}]
steps: [{name: all, workflow: ask, for_each: {items: input.items, concurrency: 24}}]`,
  gate: 'steps: [{name: gate, ask: "Go on?"}]',
});
const library = openProject({ ...project.options, tools: { work: { run: () => 1 } } });
const ends = async (status, ...order) => assert.equal((await library.run(...order)).status, status);

const workers = [];
async function addWorker() {
  const options = {
    cwd: project.dir,
    env: { ...project.env, HEDDLE_HOME: temporaryFolder() },
    execArgv: ['--expose-gc'],
  };
  workers.push(fork(new URL('lib/cluster-worker.js', import.meta.url), options));
  await once(workers.at(-1), 'message');
}

/** A peer's milliseconds for a step, if it is installed. */
function stepOf(engine) {
  const missing = whyNoPeers();
  if (missing) return console.log(`${engine.title} is left out: it needs ${missing}.`);
  return engine.run({ workload: 'chain', size: STEPS, folder: temporaryFolder(), variables }).ms / STEPS;
}

async function chain() {
  const { whole, one } = await best({
    whole: () => timed(() => ends('succeeded', 'chain')),
    one: () => timed(() => ends('succeeded', 'one')),
  });
  const value = whole / STEPS;
  report({ what: 'A run of one step on a cluster', value: one });
  for (const [engine, share, basis] of [
    [ENGINES.dbos, 2, "half of DBOS's"],
    [ENGINES.temporal, 10, "a tenth of Temporal's own"],
  ]) {
    const peer = stepOf(engine);
    report({
      what: `A step of ${STEPS} on a cluster, beside ${engine.title}`,
      value,
      limit: peer && peer / share,
      basis,
    });
  }
  const database = new pg.Client(variables.POSTGRES);
  await database.connect();
  const counters = async () =>
    (await database.query("SELECT txid_current() AS commits, pg_current_wal_insert_lsn() - '0/0' AS log")).rows[0];
  const before = await counters();
  await ends('succeeded', 'chain');
  const after = await counters();
  await database.end();
  report({ what: "PostgreSQL's commits for a step", value: (after.commits - before.commits) / STEPS, unit: 'commits' });
  report({ what: "PostgreSQL's log for a step", value: (after.log - before.log) / STEPS / 1024, unit: 'KB' });
}

async function held() {
  const hold = async (count) => {
    const lane = async () => {
      for (let left = count / 4; left > 0; left--) await ends('held', 'gate');
    };
    await Promise.all([lane(), lane(), lane(), lane()]);
    workers[0].send('memory');
    return (await once(workers[0], 'message'))[0];
  };
  // A process grows over its first runs, whether or not they stay.
  const before = await hold(200);
  const value = Math.max(0, (await hold(HELD)) - before);
  report({ what: `What ${HELD} held runs add to a worker`, value, unit: 'MB', limit: 10 });
}

async function spread() {
  const items = (length) => ends('succeeded', 'asks', { inputs: { items: Array.from({ length }, (_, at) => at) } });
  const warmed = async () => (await items(8 * workers.length), timed(() => items(ITEMS)));
  const alone = await warmed();
  await Promise.all([addWorker(), addWorker()]);
  const what = `${ITEMS} items that wait ${MODEL_MS / 1000} s for a model`;
  report({ what: `${what}, on one worker`, value: alone });
  report({
    what: `${what}, on three workers`,
    value: await warmed(),
    limit: alone / 2.5,
    basis: '2.5x sooner than on one',
  });
}

try {
  await addWorker();
  for (const part of [chain, held, spread]) if (wanted(part.name)) await part();
} finally {
  library.close();
  model.close();
  for (const worker of workers) if (worker.kill('SIGKILL')) await once(worker, 'exit');
  for (const server of servers) await server.stop();
}
