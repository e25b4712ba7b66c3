import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { openProject } from '../../src/project/project.ts';
import { hasSandbox, scratch } from '../scratch.ts';
import { ANSWERS, expectWhole, FILES, nextCommand } from './gauntlet.fixture.ts';
import { dice, scaled } from './scale.ts';

const canMount = hasSandbox && spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'none', '/var/tmp']).status === 0;

// Both mount over the state folder in a namespace that ends with the command.
const ON_SMALL_DISK = `spare=$1; shift; home=$HEDDLE_HOME
  mv "$home" "$home.kept"; mkdir "$home"; mount -t tmpfs -o size=8m,mode=700 none "$home"; cp -a "$home.kept/." "$home"
  fallocate -l $(( $(df -k --output=avail "$home" | tail -1) - spare ))K "$home/filler"
  heddle "$@"; exit=$?
  rm -r "$home/filler" "$home.kept"; cp -a "$home" "$home.kept"; umount -l "$home"; rmdir "$home"; mv "$home.kept" "$home"
  exit $exit`;
const READ_ONLY = 'mount --bind -o ro "$HEDDLE_HOME" "$HEDDLE_HOME"; heddle "$@"';

const mounted = (place, script, ...words) => place.exec('unshare', '-rm', 'sh', '-c', script, 'sh', ...words);

async function opened(place, use) {
  const project = openProject(place.options);
  try {
    return await use(project);
  } finally {
    project.close();
  }
}

test.skipIf(!canMount).each(Array.from({ length: scaled(1, 20) }, (_, round) => round))(
  'a disk that keeps filling up is named as the cause, and the run ends whole once there is room (%i)',
  async (round) => {
    const place = scratch(FILES);
    fs.mkdirSync(place.env.HEDDLE_HOME);
    const roll = dice(`disk ${round}`);
    let [summary, spare, refusals] = [undefined, 0, 0];
    while (summary?.status !== 'succeeded') {
      const words = summary ? nextCommand(summary) : ['run', 'gauntlet', ...place.answers(ANSWERS)];
      const { exit, stdout, stderr } = await mounted(place, ON_SMALL_DISK, String(spare), ...words);
      const isRefused = exit !== 0 && exit !== 3;
      const said = `${words[0]} with ${spare} KB said: ${stderr}${stdout}`;
      expect(!isRefused || /disk is full|No space left/.test(said), said).toBe(true);
      expect(said).not.toMatch(/bug in Heddle|^\s+at /m);
      refusals += Number(isRefused);
      spare = isRefused ? spare + roll(400) : roll(150);
      [summary] = await opened(place, (project) => project.runs());
    }
    expect(refusals).toBeGreaterThan(2);
    await opened(place, (project) => expectWhole(place, project, summary.run));
  },
);

test.skipIf(!canMount)('on a read-only state folder nothing starts, and the message has the fix', async () => {
  const place = scratch({
    w: 'steps: [{name: mark, human_gate: {before: true}, script: {command: touch, args: [x.txt]}}]',
  });
  const { run } = await place.heddle('run', 'w');
  const stored = () => fs.readFileSync(path.join(place.env.HEDDLE_HOME, 'heddle.db'), 'base64');
  const before = stored();
  for (const words of [
    ['run', 'w'],
    ['run', 'w', '--worktree'],
    ['approve', run],
    ['cancel', run],
    ['fork', run],
  ]) {
    const { exit, stderr } = await mounted(place, READ_ONLY, ...words);
    expect([exit, stderr], words.join(' ')).toEqual([2, expect.stringMatching(/STORE-001[^]*Set HEDDLE_HOME/)]);
  }
  expect([place.exists('x.txt'), place.git('branch'), stored() === before]).toEqual([false, '* main\n', true]);
  expect((await mounted(place, READ_ONLY, 'check')).exit).toBe(0);
  expect((await place.heddle('approve', run)).status).toBe('succeeded');
});
