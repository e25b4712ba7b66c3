// A cluster on loopback: what a step costs, what held runs cost, what three workers gain, and the load on each server.
// It takes minutes. Arguments narrow it to some of `chain`, `held`, `spread` and `limits`.
import assert from 'node:assert/strict';
import { openCluster } from './lib/cluster.js';
import { best, report, timed } from './lib/measure.js';
import { temporaryFolder } from './lib/scratch.js';
import { ENGINES, whyNoPeers } from './peers/engines.js';

const [STEPS, HELD, ITEMS, MODEL_MS, LIMIT, LOWER_LIMIT] = [1000, 1000, 300, 1000, 24, 10];
/** Temporal's own step gets no cheaper as its history grows, and 1,000 of them take minutes. */
const TEMPORAL_STEPS = 100;
const HOLDING_AT_ONCE = 4;

const count = (number) => number.toLocaleString('en-US');
const upTo = (length) => Array.from({ length }, (_, at) => at);
const chainOf = (length) => ({ steps: upTo(length).map((at) => ({ name: `s${at}`, invoke: { tool: 'work' } })) });
const asking = (concurrency) => ({
  inputs: [{ name: 'items', type: 'integer[]' }],
  steps: [{ name: 'all', workflow: 'ask', for_each: { items: 'input.items', concurrency } }],
});

const cluster = await openCluster({
  modelMs: MODEL_MS,
  workflows: {
    chain: chainOf(STEPS),
    one: chainOf(1),
    gate: 'steps: [{name: gate, ask: "Go on?"}]',
    ask: 'steps: [{name: ask, agent: review}]',
    asks: asking(LIMIT),
    few: asking(LOWER_LIMIT),
  },
}).catch((error) => {
  console.log(`The cluster is left out: ${error.message}.`);
  process.exit(0);
});
const { loadOf, model } = cluster;
const ends = (...order) => cluster.ends(...order);
const ask = (workflow, items) => ends('succeeded', workflow, { inputs: { items: upTo(items) } });

function reportLoad(what, { commits, logKb, events }, per = 1) {
  report({ what: `PostgreSQL's commits for ${what}`, value: commits / per, unit: 'commits' });
  report({ what: `PostgreSQL's log for ${what}`, value: logKb / per, unit: 'KB' });
  report({ what: `Temporal's history for ${what}`, value: events / per, unit: 'events' });
}

/** A peer's milliseconds for a step, if it is installed. */
function stepOf(engine, size) {
  const missing = whyNoPeers();
  if (missing) return console.log(`${engine.title} is left out: it needs ${missing}.`);
  return engine.run({ workload: 'chain', size, folder: temporaryFolder(), variables: cluster.variables }).ms / size;
}

async function chain() {
  const { whole, one } = await best({
    whole: () => timed(() => ends('succeeded', 'chain')),
    one: () => timed(() => ends('succeeded', 'one')),
  });
  report({ what: 'A run of one step on a cluster', value: one });
  const [long, short] = [await loadOf(() => ends('succeeded', 'chain')), await loadOf(() => ends('succeeded', 'one'))];
  reportLoad('a run of one step', short);
  const more = Object.fromEntries(Object.keys(long).map((key) => [key, Math.max(0, long[key] - short[key])]));
  reportLoad('each further step', more, STEPS - 1);
  for (const [engine, size, share, basis] of [
    [ENGINES.dbos, STEPS, 2, "half of DBOS's"],
    [ENGINES.temporal, TEMPORAL_STEPS, 10, `a tenth of Temporal's own, in a chain of ${TEMPORAL_STEPS}`],
  ]) {
    const peer = stepOf(engine, size);
    const what = `A step of ${count(STEPS)} on a cluster, beside ${engine.title}`;
    report({ what, value: whole / STEPS, ...(peer && { limit: peer / share, basis }) });
  }
}

async function held() {
  async function hold(runs) {
    let left = runs;
    const lane = async () => {
      while (left-- > 0) await ends('held', 'gate');
    };
    await Promise.all(upTo(HOLDING_AT_ONCE).map(lane));
  }
  // A process grows over its first runs, whether or not they stay.
  await hold(HELD / 10);
  const before = await cluster.workerMb();
  const ms = await timed(() => hold(HELD));
  const after = await cluster.workerMb();
  for (const [kind, name] of Object.entries({ heap: 'heap', resident: 'resident memory' })) {
    const what = `What ${count(HELD)} held runs add to a worker's ${name}`;
    report({ what, value: Math.max(0, after[kind] - before[kind]), unit: 'MB', limit: 10 });
  }
  report({ what: `Starting those runs, ${HOLDING_AT_ONCE} at a time, for each`, value: ms / HELD });
}

async function spread() {
  async function on(workers) {
    await cluster.growTo(workers);
    await ask('asks', 8 * workers);
    let ms;
    const load = await loadOf(async () => {
      const start = performance.now();
      const run = await ask('asks', ITEMS);
      ms = performance.now() - start;
      return run;
    });
    return { ms, load };
  }
  const [one, three] = [await on(1), await on(3)];
  const what = `${ITEMS} items that wait ${MODEL_MS / 1000} s for a model`;
  report({ what: `${what}, on one worker`, value: one.ms });
  report({ what: `${what}, on three workers`, value: three.ms, limit: one.ms / 2.5, basis: '2.5x sooner than on one' });
  reportLoad('each of those items', three.load, ITEMS);
}

async function limits() {
  await cluster.growTo(3);
  for (const [key, workflow, agents] of [
    ['concurrency', 'few', LIMIT],
    ['max_concurrent_agents', 'asks', LOWER_LIMIT],
  ]) {
    cluster.limitAgents(agents);
    model.most = 0;
    await ask(workflow, 3 * LOWER_LIMIT);
    assert.ok(model.most > 8, 'one worker made all the calls');
    const what = `Model calls at once on three workers, with \`${key}: ${LOWER_LIMIT}\``;
    report({ what, value: model.most, unit: 'calls', limit: LOWER_LIMIT });
  }
}

try {
  cluster.limitAgents(LIMIT);
  await cluster.growTo(1);
  const wanted = process.argv.slice(2);
  for (const part of [chain, held, spread, limits]) if (wanted.length === 0 || wanted.includes(part.name)) await part();
} finally {
  await cluster.close();
}
