import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '../workspace.fixture.ts';
import { captureWorkspace, restoreWorkspace } from './transfer.ts';

const FILES = { 'a.txt': 'a\n', 'gone.txt': 'gone\n', '.gitignore': 'built/\n', '.heddle/config.yaml': '{}\n' };

function elsewhere({ base, env }) {
  const place = { top: join(base, 'far'), home: join(base, 'far-state'), run: 'r1', env };
  const git = (...args) => execFileSync('git', args, { cwd: place.top, env, encoding: 'utf8' });
  return { place, git, runDir: join(place.home, 'runs/r1/files') };
}

test('files, HEAD, run.dir and the trees to keep arrive in an empty folder, and ignored files do not', async () => {
  const here = scratch({ files: FILES });
  here.commit();
  const workspace = here.open();
  here.write('early.txt', 'early');
  const early = await workspace.tree();
  fs.rmSync(here.at('early.txt'));
  fs.rmSync(here.at('gone.txt'));
  here.write('a.txt', 'changed\r\n');
  here.write('new/é.sh', 'new', 0o755);
  here.write('built/out', 'ignored');
  const odd = join(workspace.runDir, 'clone/.git/"a\\\nb');
  fs.mkdirSync(join(workspace.runDir, 'clone/.git/empty'), { recursive: true });
  fs.writeFileSync(odd, Buffer.from([0, 13, 10, 255]), { mode: 0o750 });
  fs.symlinkSync('clone', join(workspace.runDir, 'link'));
  const status = here.git('status', '--porcelain');

  const { capture, bundle } = await captureWorkspace({ ...here, run: 'r1' }, { keep: [early] });
  const { place, git, runDir } = elsewhere(here);
  const root = await restoreWorkspace(place, capture, [bundle]);

  expect([git('status', '--porcelain').trim(), here.git('status', '--porcelain')]).toEqual([status, status]);
  expect(git('rev-parse', 'HEAD').trim()).toBe(here.git('rev-parse', 'HEAD'));
  expect(git('show', `${early}:early.txt`)).toBe('early');
  expect(fs.existsSync(join(root, 'built'))).toBe(false);
  expect(fs.readdirSync(join(runDir, 'link/.git'))).toEqual(['"a\\\nb', 'empty']);
  const again = await captureWorkspace({ ...place, root }, { since: capture, keep: [early] });
  expect(again).toEqual({ capture });
});

test('a later bundle has only what is new, and replaces what an earlier one left', async () => {
  const noise = Array.from({ length: 20_000 }, (_, n) => (Math.sin(n) * 1e9).toFixed()).join('\n');
  const here = scratch({ files: { ...FILES, 'noise.txt': noise } });
  here.commit();
  const base = here.git('rev-parse', 'HEAD');
  const { place, runDir } = elsewhere(here);
  here.git('clone', '-q', '--depth=1', `file://${here.root}`, place.top);
  const log = join(here.open().runDir, 'log');
  fs.writeFileSync(log, noise.replaceAll('1', 'x'));
  here.write('first.txt');
  const first = await captureWorkspace({ ...here, run: 'r1' }, { base });
  await restoreWorkspace(place, first.capture, [first.bundle]);

  fs.rmSync(here.at('first.txt'));
  fs.appendFileSync(log, 'more');
  const second = await captureWorkspace({ ...here, run: 'r1' }, { base, since: first.capture });
  expect(second.bundle.length).toBeLessThan(2000);
  const root = await restoreWorkspace(place, second.capture, [second.bundle]);
  expect(fs.existsSync(join(root, 'first.txt'))).toBe(false);
  expect(fs.readFileSync(join(runDir, 'log'), 'utf8')).toBe(fs.readFileSync(log, 'utf8'));
});

test('a workspace that is no repository is refused, with the fix', async () => {
  await expect(captureWorkspace({ ...scratch(), run: 'r1' })).rejects.toThrow('git init');
});
