// What a confined command costs in a repository of 50,000 files, in 2,600 folders.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { openProject } from 'heddle';
import { BARE_SANDBOX, childProcess } from './lib/floors.js';
import { best, report } from './lib/measure.js';
import { scratch } from './lib/scratch.js';

const FILES = 50_000;
const COMMANDS = 20;
const PAUSES = 4;
const PAUSE_S = 2.5;

// Where an agent may write, every command is confined.
const confined = `steps:
  - {name: edit, agent: dev}
  - name: test
    script: {command: "true"}
    max_visits: ${COMMANDS + 1}
    next: test
    conditions: [{on_result: exhausted, next: null}]`;
const alone = `steps:
  - {name: edit, agent: dev}
  - name: test
    script: {command: "true"}
    max_visits: ${PAUSES + 1}
    next: think
    conditions: [{on_result: exhausted, next: null}]
  - {name: think, wait: ${PAUSE_S}, max_visits: ${PAUSES + 1}, next: test}`;
const pathOf = (index) => `src/p${Math.floor(index / 500)}/m${Math.floor(index / 20)}/f${index}.txt`;
const files = Object.fromEntries(Array.from({ length: FILES }, (_, index) => [pathOf(index), 'Text.\n']));
const [small, large] = [{}, files].map((more) => openProject(scratch({ confined, alone, ...more }).options));
// A folder that has only just changed is read anew each time.
await sleep(2000);

async function command(project) {
  const starts = [];
  const onEvent = ({ type, kind }) => type === 'step.started' && kind === 'script' && starts.push(performance.now());
  const { status } = await project.run('confined', { answers: { edit: { text: 'Done.' } }, onEvent });
  assert.equal(status, 'succeeded');
  return (starts.at(-1) - starts[0]) / COMMANDS;
}

/** From the start of a command to that of the pause after it, at best. The first has no pause before it. */
async function commandAlone(project) {
  const starts = { script: [], wait: [] };
  const onEvent = ({ type, kind }) => type === 'step.started' && starts[kind]?.push(performance.now());
  const { status } = await project.run('alone', { answers: { edit: { text: 'Done.' } }, onEvent });
  assert.equal(status, 'succeeded');
  return Math.min(...starts.wait.map((at, index) => at - starts.script[index]).slice(1));
}

const took = await best(
  { small: () => command(small), large: () => command(large), bare: () => childProcess(BARE_SANDBOX, COMMANDS) },
  3,
);
const afterPause = await commandAlone(large);
for (const project of [small, large]) project.close();

report({ what: 'A confined `true` in a small repository', value: took.small });
report({
  what: 'A confined `true` among 50,000 files',
  value: took.large,
  limit: 1.5 * took.bare,
  basis: '1.5x bare bubblewrap',
});
report({ what: 'A confined `true` among 50,000 files, alone after a pause', value: afterPause });
