// What a step costs in a repository of 50,000 files.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { openProject } from 'heddle';
import { BARE_SANDBOX, childProcess } from './lib/floors.js';
import { best, report, timed } from './lib/measure.js';
import { scratch } from './lib/scratch.js';

const FILES = 50_000;
const COMMANDS = 20;

const pathOf = (index) => `src/p${Math.floor(index / 500)}/m${Math.floor(index / 20)}/f${index}.txt`;
const project = scratch({
  ...Object.fromEntries(Array.from({ length: FILES }, (_, index) => [pathOf(index), 'Text.\n'])),
  // Where an agent may write, every command is confined.
  confined: `steps:
  - {name: edit, agent: dev, prompt: Edit it.}
  - {name: test, script: {command: "true"}, max_visits: ${COMMANDS + 1}, next: test, conditions: [{on_result: exhausted, next: null}]}`,
});
// Git reads again each file that is as new as its index.
await sleep(1100);
project.git('status');
const library = openProject(project.options);

let edits = 0;
async function run(workflow, onEvent) {
  const calls = [{ tool: 'write_file', args: { path: pathOf(FILES / 2), content: `Edit ${edits++}.\n` } }];
  const { status } = await library.run(workflow, { answers: { edit: { text: 'Done.', calls } }, onEvent });
  assert.equal(status, 'succeeded');
}

async function confined() {
  const starts = [];
  await run(
    'confined',
    ({ type, kind }) => type === 'step.started' && kind === 'script' && starts.push(performance.now()),
  );
  return (starts.at(-1) - starts[0]) / COMMANDS;
}

const took = await best(
  {
    confined,
    bare: () => childProcess(BARE_SANDBOX, COMMANDS),
    edit: () => timed(() => run('edit')),
    status: () => timed(() => project.git('status')),
  },
  4,
);
library.close();

const among = 'among 50,000 files';
report({
  what: `A confined \`true\` ${among}`,
  value: took.confined,
  limit: 1.5 * took.bare,
  basis: '1.5x bare bubblewrap',
});
report({
  what: `A run that edits one file ${among}`,
  value: took.edit,
  limit: 2 * took.status,
  basis: '2x `git status`',
});
