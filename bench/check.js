// How the check grows: with the text, and not with the number of ways to reach a workflow.
import assert from 'node:assert/strict';
import { openProject } from 'heddle';
import { load } from 'js-yaml';
import { best, report, timed } from './lib/measure.js';
import { scratch } from './lib/scratch.js';

const STEPS_A_FILE = 50;
const range = (length) => Array.from({ length }, (_, index) => index);

function step(file, index) {
  const before = index === 0 ? 'input.target' : `s${index - 1}`;
  const bodies = [
    `agent: dev\n    prompt: Work on part ${file}.${index} of {{ ${before} }}.`,
    `script: {command: npm, args: [test, part-${file}-${index}], stdin: "{{ ${before} }}"}`,
  ];
  return `  - name: s${index}\n    ${bodies[index % 2]}\n`;
}

/** `callees` gives the numbers of the files that a file calls. */
function filesOf(count, callees) {
  const call = (name, at) => `  - name: call${at}\n    workflow: ${name}\n    inputs: {target: input.target}\n`;
  const text = (file) => {
    const calls = callees(file).filter((other) => other < count);
    const own = range(STEPS_A_FILE - calls.length).map((index) => step(file, index));
    return `inputs: [{name: target}]\nsteps:\n${own.join('')}${calls.map((other, at) => call(`w${other}`, at)).join('')}`;
  };
  return Object.fromEntries(range(count).map((file) => [`w${file}`, text(file)]));
}

const tree = (file) => [2 * file + 1, 2 * file + 2];
const LAYER = 20;
const layers = (file) => range(4).map((at) => (Math.floor(file / LAYER) + 1) * LAYER + ((file + at) % LAYER));
const files = filesOf(200, tree);
const [small, large, tangled] = [filesOf(20, tree), files, filesOf(200, layers)].map((each) => scratch(each));
const library = openProject(large.options);
const command = (project) => () => project.heddle(['check', '--strict']).ms;

const took = await best({
  small: command(small),
  large: command(large),
  tangled: command(tangled),
  warm: () => timed(async () => assert.deepEqual(await library.check(), [])),
  yaml: () => timed(() => Object.values(files).map((text) => load(text))),
});

const what = '`heddle check` of 10,000 steps in 200 files';
report({ what, value: took.large, limit: 10 * took.small, basis: '10x that of 1,000 steps' });
report({
  what: `${what}, with 5 million call paths`,
  value: took.tangled,
  limit: 2 * took.large,
  basis: '2x that with 200',
});
report({
  what: 'That check in a running process',
  value: took.warm,
  limit: 2 * took.yaml,
  basis: '2x parsing the files with js-yaml',
});
