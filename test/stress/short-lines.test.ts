import { expect, test } from 'vitest';
import { scratch } from '../scratch.ts';

test('the largest output, in the shortest lines, is stored, shown and verified in a small heap', async () => {
  const w = "outputs: [say]\nsteps: [{name: say, script: {command: sh, args: [-c, 'yes | head -c 16000000']}}]";
  const project = scratch({ w }, { NODE_OPTIONS: '--max-old-space-size=256' });
  const { exit, stdout } = await project.exec('heddle', 'run', 'w');
  expect([exit, stdout.includes('--json prints all')]).toEqual([0, true]);
  const [, run] = /run (\w+)\n$/.exec(stdout);
  expect((await project.exec('heddle', 'verify', run)).exit).toBe(0);
});
