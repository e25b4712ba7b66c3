// Runs the workflow `main` to its gate, and prints the milliseconds of a step in each hundred. Given a run, approves it.
import assert from 'node:assert/strict';
import { openProject } from 'heddle';

const paces = [];
let [steps, since] = [0, 0];
function work() {
  if (steps++ % 100 !== 0) return;
  const now = performance.now();
  if (since) paces.push((now - since) / 100);
  since = now;
}

const project = openProject({ tools: { work: { run: work } } });
const [held] = process.argv.slice(2);
const { run, status } = await (held ? project.approve(held) : project.run('main'));
assert.equal(status, held ? 'succeeded' : 'held');
project.close();
console.log(JSON.stringify({ run, paces }));
