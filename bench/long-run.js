// A step costs the same however many came before it, and so does what is done with the run afterwards.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { best, report } from './lib/measure.js';
import { binOf, nodeWithPeak, scratch } from './lib/scratch.js';
import { workflowsFor } from './peers/workflows.js';

const LOOP = fileURLToPath(new URL('lib/long-loop.js', import.meta.url));

/** A project whose run holds at a gate after `size` steps. */
function heldAfter(size) {
  const files = workflowsFor('approve', size, 'invoke: {tool: work}');
  const project = scratch(files);
  const { stdout, peakMb } = nodeWithPeak([LOOP], project.options);
  const { run, paces } = JSON.parse(stdout);
  const copy = `${project.top}/held`;
  fs.cpSync(project.env.HEDDLE_HOME, copy, { recursive: true });
  function approve() {
    fs.rmSync(project.env.HEDDLE_HOME, { recursive: true });
    fs.cpSync(copy, project.env.HEDDLE_HOME, { recursive: true });
    // Or the first commit would wait for the whole copy to reach the disk.
    const file = fs.openSync(`${project.env.HEDDLE_HOME}/heddle.db`);
    fs.fsyncSync(file);
    fs.closeSync(file);
    return nodeWithPeak([LOOP, run], project.options).ms;
  }
  return { project, run, paces, peakMb, approve };
}

const [short, long] = [heldAfter(1000), heldAfter(100_000)];
/** The median pace of the nine hundreds of steps up to `step`, or of the first hundreds. */
const paceAt = (step) =>
  long.paces.slice(Math.max(0, step / 100 - 9), Math.max(9, step / 100)).sort((a, b) => a - b)[4];
for (const step of [10_000, 100_000]) {
  const what = `Step ${step.toLocaleString('en-US')} of a loop`;
  report({ what, value: paceAt(step), limit: 1.2 * paceAt(100), basis: '1.2x the first hundreds' });
}
report({ what: 'A loop of 100,000 steps: memory', value: long.peakMb, unit: 'MB', limit: 200 });

const approve = await best({ short: short.approve, long: long.approve }, 4);
report({ what: 'Approve after 100,000 steps', value: approve.long, limit: 2 * approve.short, basis: '2x after 1,000' });

const proved = heldAfter(20_000);
proved.approve();
const trace = proved.project.heddle(['trace', proved.run]).stdout;
assert.ok(trace.split('\n').length > 100_000);
proved.project.write('../trace.ndjson', trace);
const verified = nodeWithPeak([binOf('heddle'), 'verify', '../trace.ndjson'], proved.project.options);
report({ what: '`verify` of 100,000 events', value: verified.ms });
report({ what: '`verify` of 100,000 events: memory', value: verified.peakMb, unit: 'MB', limit: 150 });
