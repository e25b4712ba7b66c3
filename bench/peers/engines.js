// How one cell is run on each engine. `run` gives `{ms, peakMb}`.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { binOf, node, nodeWithPeak, scratch } from '../lib/scratch.js';
import { postgres, temporal } from './servers.js';
import { workflowsFor } from './workflows.js';

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const NO_TELEMETRY = {
  DO_NOT_TRACK: '1',
  MASTRA_TELEMETRY_DISABLED: '1',
  MASTRA_OFFLINE: '1',
  MASTRA_AUTO_REFRESH_PROVIDERS: 'false',
  LANGSMITH_TRACING: 'false',
  OTEL_SDK_DISABLED: 'true',
};
const COMMAND_WORKLOADS = ['cold', 'chain', 'approve'];
/** Whatever a process takes to start is part of these. */
const WHOLE_PROCESS = ['cold', 'approve'];

/** What the peers need that is not here, if anything. Lobster alone runs on Node 20 too. */
export function whyNoPeers(isCommand = false) {
  if (!isCommand && !process.getBuiltinModule('node:sqlite')) return 'Node 22.13 or later';
  return fs.existsSync(here('node_modules')) ? undefined : '"npm install" in bench/peers';
}

const figuresIn = (stdout) => JSON.parse(stdout.trim().split('\n').at(-1));

function library(name) {
  return ({ workload, size, folder, variables, timeout }, options = { env: { HOME: folder } }) => {
    const env = { PATH: process.env.PATH, ...NO_TELEMETRY, ...variables, ...options.env };
    const drive = (what, more) => node([here(`${name}.js`), what, size, folder], { ...options, env, ...more });
    if (workload === 'approve') env.RUN = figuresIn(drive('hold').stdout).run;
    const { ms, stdout } = drive(workload, { timeout, killSignal: 'SIGKILL' });
    return { ...figuresIn(stdout), ...(WHOLE_PROCESS.includes(workload) && { ms }) };
  };
}

function heddleLibrary(cell) {
  const project = scratch(workflowsFor(cell.workload, cell.size, 'invoke: {tool: work}'), cell.folder);
  // The other libraries have no workspace to note the state of.
  fs.rmSync(`${project.dir}/.git`, { recursive: true });
  return library('heddle')(cell, project.options);
}

function heddleCommand({ workload, size, folder }) {
  const project = scratch(workflowsFor(workload, size, 'script: {command: "true"}'), folder);
  const held = workload === 'approve' && JSON.parse(project.heddle(['run', 'main', '--json'], { exit: 3 }).stdout);
  const args = held ? ['approve', held.run] : ['run', 'main'];
  const { ms, peakMb, stdout } = nodeWithPeak([binOf('heddle'), ...args, '--json'], project.options);
  assert.equal(JSON.parse(stdout).status, 'succeeded');
  return { ms, peakMb };
}

function lobster({ workload, size, folder }) {
  const steps = Array.from({ length: size }, (_, index) => `  - {id: s${index}, run: "true"}\n`);
  if (workload === 'approve') steps.push('  - {id: gate, approval: Go on}\n  - {id: last, run: "true"}\n');
  fs.writeFileSync(`${folder}/main.lobster`, `name: main\nsteps:\n${steps.join('')}`);
  const env = { PATH: process.env.PATH, HOME: folder, LOBSTER_STATE_DIR: folder, ...NO_TELEMETRY };
  const command = (...args) => nodeWithPeak([here('node_modules/@clawdbot/lobster/bin/lobster.js'), ...args], { env });
  let ran = command('run', '--mode', 'tool', '--file', `${folder}/main.lobster`);
  if (workload === 'approve') {
    ran = command('resume', '--token', JSON.parse(ran.stdout).requiresApproval.resumeToken, '--approve', 'yes');
  }
  assert.equal(JSON.parse(ran.stdout).status, 'ok');
  return { ms: ran.ms, peakMb: ran.peakMb };
}

function openworkflow(cell) {
  // It refuses a run of more than 1,000 steps, and the gate and the step after it are two.
  return library('openworkflow')({ ...cell, size: cell.workload === 'approve' ? cell.size - 2 : cell.size });
}

const allBut = (left) => ['cold', 'chain', 'loop', 'fan-out', 'payload', 'nested', 'approve'].filter((w) => w !== left);

/** `syncs`: each step is on disk before the next starts. `isCommand`: its steps are processes, and not functions. */
export const ENGINES = {
  heddle: { title: 'Heddle', syncs: true, run: heddleLibrary },
  langgraph: { title: 'LangGraph', package: '@langchain/langgraph', run: library('langgraph') },
  mastra: { title: 'Mastra', package: '@mastra/core', run: library('mastra') },
  openworkflow: {
    title: 'OpenWorkflow',
    package: 'openworkflow',
    syncs: true,
    only: allBut('loop'),
    run: openworkflow,
  },
  dbos: { title: 'DBOS', package: '@dbos-inc/dbos-sdk', syncs: true, server: postgres, run: library('dbos') },
  temporal: {
    title: 'Temporal',
    package: '@temporalio/worker',
    syncs: true,
    server: temporal,
    run: library('temporal'),
  },
  command: { title: 'Heddle command', syncs: true, isCommand: true, only: COMMAND_WORKLOADS, run: heddleCommand },
  lobster: { title: 'Lobster', package: '@clawdbot/lobster', isCommand: true, only: COMMAND_WORKLOADS, run: lobster },
};
