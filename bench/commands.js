// Each command on a usual project, and on one ten times its size.
import { best, report } from './lib/measure.js';
import { compare, sizedProjects } from './lib/sized-projects.js';

const ANSWERS = '--answers ../answers.json';
const projects = await sizedProjects();

for (const [name, rest = '', exit = 0] of [
  ['doctor'],
  ['list'],
  ['check'],
  ['explain', 'main'],
  ['graph', 'main --format svg'],
  ['lock'],
  ['types'],
  ['test'],
  ['run', `main ${ANSWERS}`],
  ['do', `Look ${ANSWERS}`],
  ['runs'],
  ['show', 'RUN'],
  ['log', 'RUN'],
  ['approve', 'GATED'],
  ['reject', 'GATED', 1],
  ['answer', 'ASKING yes'],
  ['steer', 'GATED Hurry'],
  ['resume', 'GATED --budget 50', 3],
  ['cancel', 'GATED', 1],
  ['fork', 'RUN'],
  ['trace', 'RUN'],
  ['receipt', 'RUN'],
  ['verify', 'RUN'],
  ['prune'],
  ['init'],
  ['init --github'],
]) {
  const measure = async ({ heddle, fill }) => heddle((await fill(`${name} ${rest}`)).trim().split(' '), { exit }).ms;
  // One round keeps this short, after one that fills the bytecode cache.
  await measure(projects[0]);
  await compare(`\`heddle ${name}\``, projects, measure, 1);
}

// The demo brings its own project, and leaves it in TMPDIR.
const [{ heddle, env, top }] = projects;
const { demo } = await best({ demo: () => heddle(['demo'], { env: { ...env, TMPDIR: top } }).ms }, 2);
report({ what: '`heddle demo`', value: demo });
