import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { openProject } from 'heddle';
import { best, report, timed } from './lib/measure.js';
import { scratch } from './lib/scratch.js';

const [WRITERS, FILES] = [16, 5000];
const names = Array.from({ length: WRITERS }, (_, at) => `w${at}`);
const fileOf = (at) => `src/d${at % 100}/f${at}.txt`;
const project = scratch({
  ...Object.fromEntries(Array.from({ length: FILES }, (_, at) => [fileOf(at), `File ${at}.\n`.repeat(40)])),
  '.heddle/config.yaml': 'merge: {verify: ["true"]}\n',
  write: { steps: [{ name: 'all', parallel: names.map((name) => ({ name, agent: 'dev' })) }] },
});
const library = openProject(project.options);
let round = 0;

function byHand() {
  const git = (cwd, args, input) => execFileSync('git', args, { cwd, env: project.env, input });
  for (const [at, name] of names.entries()) {
    const folder = path.join(project.top, name);
    project.git('worktree', 'add', '-q', '--detach', folder);
    fs.writeFileSync(path.join(folder, fileOf(at)), `${round}\n`);
    git(folder, ['add', '-A']);
    git(project.dir, ['apply'], git(folder, ['diff', '--cached', '--binary']));
    project.git('worktree', 'remove', '--force', folder);
  }
}

async function byHeddle() {
  const writes = (at) => ({ calls: [{ tool: 'write_file', args: { path: fileOf(at), content: `${round}\n` } }] });
  const answers = Object.fromEntries(names.map((name, at) => [name, { text: 'Done.', ...writes(at) }]));
  assert.equal((await library.run('write', { answers })).status, 'succeeded');
}

async function measure(work) {
  round += 1;
  const ms = await timed(work);
  assert.equal(project.git('diff', '--name-only').trim().split('\n').length, WRITERS);
  project.git('commit', '-qam', 'Round');
  return ms;
}

const { git, heddle } = await best({ git: () => measure(byHand), heddle: () => measure(byHeddle) }, 1);
library.close();
report({ what: '16 writers on 5,000 files', value: heddle, limit: 1.5 * git, basis: "1.5x git's own commands" });
