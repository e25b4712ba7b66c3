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

function checker(files) {
  const project = openProject(scratch(files).options);
  return () => timed(async () => assert.deepEqual(await project.check(), []));
}

const tree = (file) => [2 * file + 1, 2 * file + 2];
const LAYER = 20;
const layers = (file) => range(4).map((at) => (Math.floor(file / LAYER) + 1) * LAYER + ((file + at) % LAYER));
const large = filesOf(200, tree);
const took = await best(
  {
    small: checker(filesOf(20, tree)),
    large: checker(large),
    tangled: checker(filesOf(200, layers)),
    yaml: () => timed(() => Object.values(large).map((text) => load(text))),
  },
  8,
);

const what = '`check` of 10,000 steps in 200 files';
report({ what, value: took.large, limit: 10 * took.small, basis: '10x that of 1,000 steps' });
report({ what, value: took.large, limit: 2 * took.yaml, basis: '2x parsing them with js-yaml' });
report({
  what: `${what}, with 5 million call paths`,
  value: took.tangled,
  limit: 2 * took.large,
  basis: '2x with 200',
});
