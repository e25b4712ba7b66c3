// The check beside js-yaml's parse of the same text, and its growth: with the text, and not with the call paths.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { openProject } from 'heddle';
import { load } from 'js-yaml';
import { best, report, timed } from './lib/measure.js';
import { node, scratch } from './lib/scratch.js';

const STEPS = 10_000;
const PARSE_FOLDER = fileURLToPath(new URL('lib/parse-folder.js', import.meta.url));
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
function filesOf(count, stepsEach, callees) {
  const call = (name, at) => `  - name: call${at}\n    workflow: ${name}\n    inputs: {target: input.target}\n`;
  const text = (file) => {
    const calls = callees(file).filter((other) => other < count);
    const own = range(stepsEach - calls.length).map((index) => step(file, index));
    return `inputs: [{name: target}]\nsteps:\n${own.join('')}${calls.map((other, at) => call(`w${other}`, at)).join('')}`;
  };
  return Object.fromEntries(range(count).map((file) => [`w${file}`, text(file)]));
}

const tree = (file) => [2 * file + 1, 2 * file + 2];
const LAYER = 20;
const layers = (file) => range(4).map((at) => (Math.floor(file / LAYER) + 1) * LAYER + ((file + at) % LAYER));
const command = (project) => () => project.heddle(['check', '--strict']).ms;

for (const [where, count] of Object.entries({ '200 files': 200, 'one file': 1 })) {
  const files = filesOf(count, STEPS / count, tree);
  const project = scratch(files);
  const library = openProject(project.options);
  const cold = await best({
    heddle: command(project),
    yaml: () => node([PARSE_FOLDER, '.heddle/workflows'], project.options).ms,
  });
  const warm = await best(
    {
      heddle: () => timed(async () => assert.deepEqual(await library.check(), [])),
      yaml: () => timed(() => Object.values(files).map((text) => load(text))),
    },
    20,
  );
  report({
    what: `\`heddle check\` of 10,000 steps in ${where}`,
    value: cold.heddle,
    limit: 2 * cold.yaml,
    basis: '2x a process that parses them with js-yaml',
  });
  report({
    what: `The check of ${where} in a running process`,
    value: warm.heddle,
    limit: 2 * warm.yaml,
    basis: '2x parsing the text with js-yaml there',
  });
}

const took = await best({
  small: command(scratch(filesOf(20, 50, tree))),
  large: command(scratch(filesOf(200, 50, tree))),
  tangled: command(scratch(filesOf(200, 50, layers))),
});
report({
  what: '`heddle check` of ten times the steps',
  value: took.large,
  limit: 10 * took.small,
  basis: '10x that of 1,000 steps',
});
report({
  what: '`heddle check` of 200 files with 5 million call paths',
  value: took.tangled,
  limit: 2 * took.large,
  basis: '2x that with 200',
});
