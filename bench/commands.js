// Each command on a usual project, and on one with ten times the workflows, the steps and the runs.
import assert from 'node:assert/strict';
import { openProject } from 'heddle';
import { best, figure, report } from './lib/measure.js';
import { scratch } from './lib/scratch.js';

const STEPS_A_WORKFLOW = 10;
const range = (length) => Array.from({ length }, (_, index) => index);
const workflowOf = (steps) => ({
  steps: range(steps).map((index) => ({ name: `s${index}`, agent: 'review', prompt: `Look at part ${index}.` })),
});

/** `main` has `size` steps. There are as many workflows beside it, and twice as many runs. */
async function projectOf(size) {
  const others = range(size).map((index) => [`w${index}`, workflowOf(STEPS_A_WORKFLOW)]);
  const project = scratch({
    ...Object.fromEntries(others),
    main: workflowOf(size),
    nap: 'steps: [{name: nap, wait: 0}]',
  });
  const answers = { '*': { text: 'It is fine. '.repeat(100) } };
  project.write('../answers.json', answers);
  const library = openProject(project.options);
  for (let left = 2 * size; left > 0; left--) await library.run('nap');
  const { run, status } = await library.run('main', { answers });
  assert.equal(status, 'succeeded');
  library.close();
  return (line) => project.heddle(line.replace('RUN', run).split(' ')).ms;
}

const [usual, large] = [await projectOf(30), await projectOf(300)];
for (const line of [
  'doctor',
  'list',
  'check',
  'explain main',
  'graph main --format svg',
  'lock',
  'types',
  'run main --answers ../answers.json',
  'runs',
  'show RUN',
  'log RUN',
  'fork RUN',
  'trace RUN',
  'receipt RUN',
  'verify RUN',
  'prune',
]) {
  const took = await best({ usual: () => usual(line), large: () => large(line) }, 2);
  const basis = `${figure(took.usual)} ms on a tenth of that`;
  report({ what: `\`heddle ${line.split(' ')[0]}\` on a large project`, value: took.large, basis });
}
