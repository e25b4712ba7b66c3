import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratch, until } from './scratch.ts';

test("a run's worktree is committed though git died with the run, and left its locks", async () => {
  const place = scratch({
    w: 'steps: [{name: note, script: {command: sh, args: [-c, "test -e note.txt || { touch note.txt; sleep 600; }"]}}]',
  });
  const child = place.start('heddle', 'run', 'w', '--worktree');
  const runs = path.join(place.env.HEDDLE_HOME, 'runs');
  const started = () => (fs.existsSync(runs) ? fs.readdirSync(runs) : []);
  await until(() => started().some((run) => fs.existsSync(path.join(runs, run, 'worktree/note.txt'))));
  child.kill('SIGKILL');
  await once(child, 'close');
  const [run] = started();
  for (const locked of ['worktrees/worktree/index', 'worktrees/worktree/HEAD', `refs/heads/heddle/${run}`, 'index']) {
    place.write(`.git/${locked}.lock`, '');
    fs.utimesSync(path.join(place.dir, `.git/${locked}.lock`), 1, 1);
  }
  expect((await place.heddle('resume', run)).status).toBe('succeeded');
  expect(place.git('ls-tree', '--name-only', `heddle/${run}`)).toContain('note.txt');
  expect(place.exists('.git/index.lock'), "the user's own lock is left alone").toBe(true);
});
