// A usual project, and one with ten times the workflows, the steps, the tests and the runs.
import assert from 'node:assert/strict';
import { openProject } from 'heddle';
import { best, figure, report } from './measure.js';
import { scratch } from './scratch.js';

const STEPS_A_WORKFLOW = 10;
const ANSWERS = { '*': { text: 'It is fine. '.repeat(100) } };
const HOLDS = { gated: { wait: 0, human_gate: true }, asking: { ask: 'Well?' } };

const range = (length) => Array.from({ length }, (_, index) => index);
const stepsOf = (length) =>
  range(length).map((index) => ({ name: `s${index}`, agent: 'review', prompt: `Look at part ${index}.` }));

/** `main` has `size` steps, as `gated` and `asking` have before they hold. There are as many workflows, and more runs. */
async function projectOf(size) {
  const files = Object.fromEntries([
    ...range(size).map((index) => [`w${index}`, { steps: stepsOf(STEPS_A_WORKFLOW) }]),
    ...range(size / 10).map((index) => [`.heddle/tests/w${index}.yaml`, { workflow: `w${index}`, answers: ANSWERS }]),
    ...Object.entries(HOLDS).map(([name, hold]) => [name, { steps: [...stepsOf(size), { name: 'hold', ...hold }] }]),
  ]);
  const project = scratch({ ...files, main: { steps: stepsOf(size) }, nap: 'steps: [{name: nap, wait: 0}]' });
  project.write('../answers.json', ANSWERS);
  const library = openProject(project.options);
  process.once('exit', () => library.close());
  async function start(workflow) {
    const { run, status } = await library.run(workflow, { answers: ANSWERS });
    assert.equal(status, workflow in HOLDS ? 'held' : 'succeeded');
    return run;
  }
  for (let left = 2 * size; left > 0; left--) await library.run('nap');
  for (let left = size / 10; left > 0; left--) await library.run('asking', { step: 'hold', answers: ANSWERS });
  const run = await start('main');
  return {
    ...project,
    size,
    /** Puts a finished run in the place of RUN, and a new held one in that of GATED or ASKING. */
    async fill(text) {
      const [held] = /GATED|ASKING/.exec(text) ?? [];
      return held ? text.replace(held, await start(held.toLowerCase())) : text.replace('RUN', run);
    },
  };
}

export const sizedProjects = () => Promise.all([projectOf(30), projectOf(300)]);

/** Reports what `measure` gives for the large one of two, beside what it gives for the usual one. */
export async function compare(what, [usual, large], measure, rounds) {
  const took = await best({ usual: () => measure(usual), large: () => measure(large) }, rounds);
  report({
    what: `${what} on a large project`,
    value: took.large,
    basis: `${figure(took.usual)} ms on a tenth of that`,
  });
}
