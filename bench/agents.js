// Agent steps: scripted ones in a row, and one long turn over the wire.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { openProject } from 'heddle';
import { syncedCommit } from './lib/floors.js';
import { best, report, timed } from './lib/measure.js';
import { bytesIn, scratch, temporaryFolder } from './lib/scratch.js';
import { ENGINES, whyNoPeers } from './peers/engines.js';
import { workflowsFor } from './peers/workflows.js';

const CALLS = 200;
const missing = whyNoPeers();
if (missing) console.log(`  There are no targets: the peers need ${missing}.`);

const server = spawn(process.execPath, [fileURLToPath(new URL('lib/model-server.js', import.meta.url))]);
const baseURL = `http://127.0.0.1:${Number(await once(server.stdout, 'data'))}/v1`;
const project = scratch({
  ...workflowsFor('chain', 1000, 'agent: review, prompt: Look.'),
  turn: 'steps: [{name: turn, agent: review, tools: [look], prompt: Look around.}]',
  '.heddle/config.yaml': { providers: { local: { type: 'openai-compatible', base_url: baseURL } } },
});

let looks = 0;
const input = { type: 'object', properties: { at: { type: 'integer' } } };
const look = () => `${looks++} ${randomBytes(500).toString('hex')}`;

async function run(workflow, options, home = temporaryFolder()) {
  const env = { ...project.env, HEDDLE_HOME: home };
  const library = openProject({ cwd: project.dir, env, tools: { look: { input, run: look } } });
  await library.run('nothing');
  const ms = await timed(async () => assert.equal((await library.run(workflow, options)).status, 'succeeded'));
  library.close();
  return ms;
}

async function withCalls(calls, turn) {
  const before = looks;
  const ms = await turn();
  assert.equal(looks - before, calls);
  return ms;
}
const heddleTurn = (calls, home) => withCalls(calls, () => run('turn', { model: `local/${calls}` }, home));
const sdk = !missing && (await import('./peers/ai-sdk.js'));

const took = await best({
  scripted: () => run('main', { answers: { '*': { text: 'Fine.' } } }),
  turn: () => heddleTurn(CALLS),
  commit: syncedCommit,
  ...(sdk && {
    openworkflow: () => ENGINES.openworkflow.run({ workload: 'chain', size: 1000, folder: temporaryFolder() }).ms,
    sdk: () => withCalls(CALLS, () => timed(() => sdk.turn({ baseURL, calls: CALLS, input, look }))),
  }),
});
report({
  what: '1,000 scripted agent steps',
  value: took.scripted,
  ...(sdk && { limit: took.openworkflow, basis: "OpenWorkflow's 1,000 empty steps" }),
});
report({
  what: 'An agent turn of 200 calls over the wire',
  value: took.turn,
  ...(sdk && { limit: took.sdk + 2 * CALLS * took.commit, basis: "the AI SDK's own loop, plus the synced commits" }),
});

async function diskFor(calls) {
  const home = temporaryFolder();
  await heddleTurn(calls, home);
  return bytesIn(home) / 1e6;
}
const [half, whole] = [await diskFor(CALLS / 2), await diskFor(CALLS)];
report({ what: 'That turn on disk', value: whole, unit: 'MB', limit: 2.1 * half, basis: '2.1x a turn of 100 calls' });
server.stdin.end();
