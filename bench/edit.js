import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { openProject } from 'heddle';
import { best, report, timed } from './lib/measure.js';
import { scratch } from './lib/scratch.js';

const FILES = 50_000;
const fileOf = (at) => `src/d${at % 500}/f${at}.txt`;
const project = scratch({
  ...Object.fromEntries(Array.from({ length: FILES }, (_, at) => [fileOf(at), `File ${at % 100}.\n`])),
  edit: 'steps: [{name: edit, agent: dev}]',
});
// Git reads again every file that is no older than its index.
await sleep(1100);
project.git('status', '--porcelain');
const library = openProject(project.options);
let round = 0;

async function edit() {
  const calls = [{ tool: 'write_file', args: { path: fileOf(0), content: `${++round}\n` } }];
  assert.equal((await library.run('edit', { answers: { edit: { text: 'Done.', calls } } })).status, 'succeeded');
}

const { status, step } = await best({ status: () => timed(() => project.git('status')), step: () => timed(edit) }, 7);
library.close();
report({ what: 'A run that edits one file of 50,000', value: step, limit: 2 * status, basis: '2x git status' });
