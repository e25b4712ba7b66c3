// What a run on GitHub costs in jobs, API requests and pushes, against the emulator and a bare repository.
import assert from 'node:assert/strict';
import { openHub } from '../test/github/hub.js';
import { report } from './lib/measure.js';

/** Commands are the dearest steps: each has two comments, and these change the workspace too. */
async function measure(length) {
  const steps = Array.from({ length }, (_, n) => ({
    name: `s${n}`,
    script: { command: 'sh', args: ['-c', `echo ${n} > n.txt`] },
    human_gate: n === 4,
  }));
  const hub = await openHub({ chain: JSON.stringify({ steps }) });
  try {
    await hub.run(hub.open('owner', 'Chain', '/heddle chain'));
    await hub.run(hub.say('owner', '/heddle approve gate'));
    assert.equal(hub.show('issue-1').status, 'succeeded');
    const commits = hub.remote('rev-list', '--reverse', 'heddle/state/1').split('\n');
    const bytesOf = (commit) =>
      hub
        .remote('ls-tree', '--format=%(objectsize)', commit)
        .split('\n')
        .reduce((sum, size) => sum + Number(size), 0);
    const starts = JSON.parse(hub.heddle('log', 'issue-1', '--json').stdout).filter(
      ({ type }) => type === 'step.started',
    );
    const quickest = (some) => Math.min(...some.slice(1).map(({ at }, n) => at - some[n].at));
    return {
      jobs: 2 + hub.dispatches.length,
      requests: hub.requests.length,
      pushes: commits.length + Number(hub.remote('rev-list', '--count', 'main..heddle/issue-1')),
      lastBytes: bytesOf(commits.at(-3)),
      lastMs: quickest(starts.slice(-5)),
    };
  } finally {
    await hub.close();
  }
}

// More would meet the pause that keeps a job under GitHub's limit of comments a minute.
const [SHORT, LONG] = [10, 32];
const [short, long] = [await measure(SHORT), await measure(LONG)];
const each = (key) => (long[key] - short[key]) / (LONG - SHORT);

report({ what: 'GitHub: ten steps with one gate', value: short.jobs, unit: 'jobs', limit: 2 });
report({ what: 'GitHub: that run, for each step', value: short.requests / SHORT, unit: 'requests', limit: 4 });
report({ what: 'GitHub: one more step', value: each('pushes'), unit: 'pushes', limit: 1 });
report({ what: 'GitHub: leases, stops and the work branch, in that run', value: short.pushes - SHORT, unit: 'pushes' });
const basis = `1.5x step ${SHORT}`;
report({
  what: `GitHub: the push of step ${LONG}`,
  value: long.lastBytes,
  unit: 'bytes',
  limit: 1.5 * short.lastBytes,
  basis,
});
report({ what: `GitHub: step ${LONG}`, value: long.lastMs, limit: 1.5 * short.lastMs, basis });
