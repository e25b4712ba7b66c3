// Both servers, a slow model, a project and its workers, on loopback.
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client, Connection } from '@temporalio/client';
import { openProject } from 'heddle';
import pg from 'pg';
import { postgres, temporal } from '../peers/servers.js';
import { scratch, temporaryFolder } from './scratch.js';

const COLLECTING = ['--expose-gc', '--require', fileURLToPath(new URL('collect.cjs', import.meta.url))];

/** `most` is the most calls that it has had at once. */
async function slowModel(ms) {
  const usage = { prompt_tokens: 100, completion_tokens: 10 };
  const chunk = { choices: [{ delta: { content: 'Done.' }, finish_reason: 'stop' }], usage };
  let open = 0;
  const server = createServer((request, response) => {
    model.most = Math.max(model.most, ++open);
    request.resume();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    setTimeout(() => (open--, response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`)), ms);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const model = { most: 0, url: `http://127.0.0.1:${server.address().port}/v1`, close: () => server.close() };
  return model;
}

/** Gives the way to learn what some work, which gives a run's id, has each server write. */
async function meters({ POSTGRES, TEMPORAL }) {
  const database = new pg.Client(POSTGRES);
  const [connection] = await Promise.all([Connection.connect({ address: TEMPORAL }), database.connect()]);
  const { workflow } = new Client({ connection });
  const COUNTERS = "SELECT txid_current() AS commits, pg_current_wal_insert_lsn() - '0/0' AS log";
  const counters = async () => (await database.query(COUNTERS)).rows[0];
  async function eventsOf(run) {
    let events = 0;
    for await (const { workflowId, runId } of workflow.list({ query: `WorkflowId STARTS_WITH "heddle/${run}"` })) {
      const handle = workflow.getHandle(workflowId, runId);
      await handle.result();
      events += (await handle.describe()).historyLength;
    }
    // Its list is a moment behind.
    return events || sleep(200).then(() => eventsOf(run));
  }
  return {
    async loadOf(work) {
      const before = await counters();
      const run = await work();
      const after = await counters();
      // Reading the counter took a transaction too.
      const commits = after.commits - before.commits - 1;
      return { commits, logKb: (after.log - before.log) / 1024, events: await eventsOf(run) };
    },
    close: () => Promise.all([database.end(), connection.close()]),
  };
}

/** Throws with what is missing. */
export async function openCluster({ workflows, modelMs }) {
  const servers = await Promise.all([postgres(), temporal()]);
  const variables = Object.assign({}, ...servers.map((server) => server.variables));
  const [model, meter] = await Promise.all([slowModel(modelMs), meters(variables)]);
  const project = scratch(workflows);
  const library = openProject({ ...project.options, tools: { work: { run: () => 1 } } });
  const workers = [];

  async function addWorker() {
    const home = temporaryFolder();
    // The first worker has spent seconds on bundling Temporal's workflows.
    const bundle = workers[0] && fs.readdirSync(workers[0].home).find((name) => name.startsWith('temporal-'));
    if (bundle) fs.copyFileSync(path.join(workers[0].home, bundle), path.join(home, bundle));
    const options = { cwd: project.dir, env: { ...project.env, HEDDLE_HOME: home }, execArgv: COLLECTING };
    const child = fork(new URL('cluster-worker.js', import.meta.url), options);
    const exited = once(child, 'exit');
    workers.push({ child, home, exited });
    assert.deepEqual(await Promise.race([once(child, 'message'), exited]), ['ready', undefined]);
  }
  return {
    variables,
    model,
    loadOf: (work) => meter.loadOf(work),
    /** Writes the config, for the runs that start from now on. */
    limitAgents(max_concurrent_agents) {
      project.write('.heddle/config.yaml', {
        cluster: { temporal: variables.TEMPORAL, postgres: variables.POSTGRES },
        model: 'local/m',
        providers: { local: { type: 'openai-compatible', base_url: model.url } },
        limits: { max_concurrent_agents },
      });
    },
    growTo: (size) => Promise.all(Array.from({ length: size - workers.length }, addWorker)),
    /** Runs a workflow, and gives the run's id. */
    async ends(wanted, ...order) {
      const { run, status, error } = await library.run(...order);
      assert.equal(status, wanted, error?.message);
      return run;
    },
    /** The first worker's `resident` memory and its `heap`. */
    async workerMb() {
      workers[0].child.send('memory');
      return (await once(workers[0].child, 'message'))[0];
    },
    async close() {
      library.close();
      model.close();
      for (const { child } of workers) child.kill('SIGKILL');
      await Promise.all([meter.close(), ...workers.map(({ exited }) => exited)]);
      for (const server of servers) await server.stop();
    },
  };
}
