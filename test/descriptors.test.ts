import { expect, test } from 'vitest';
import { hasSandbox, scratch } from './scratch.ts';

test.skipIf(!hasSandbox || process.platform !== 'linux')(
  'a file that the calling shell has open is closed to a command',
  async () => {
    const place = scratch({ w: 'steps: [{name: try, script: {command: bash, args: [-c, "echo in >&200; true"]}}]' });
    const { exit } = await place.exec('bash', '-c', 'exec 200>../outside.txt; heddle run w');
    expect([exit, place.read('../outside.txt')]).toEqual([0, '']);
  },
);
