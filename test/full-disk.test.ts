import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from './scratch.ts';

const fullAt = (pattern) => `#!/bin/sh
case "$PWD $*" in ${pattern}) echo 'fatal: unable to write: No space left on device' >&2; exit 128;; esac
PATH=\${PATH#*:} exec git "$@"
`;

test("a disk that is full for git stops the run, and is not taken for a step's failure", async () => {
  const place = scratch({
    w: 'steps: [{name: call, workflow: inner, on_fail: continue}]',
    inner: 'steps: [{name: note, script: {command: touch, args: [note.txt]}, human_gate: true}]',
  });
  const git = path.join(place.top, 'bin/git');
  fs.writeFileSync(git, fullAt('*diff-tree*'), { mode: 0o755 });
  const { run, status, error } = await place.heddle('run', 'w');
  expect([status, error?.code]).toEqual(['interrupted', 'STORE-001']);
  fs.rmSync(git);
  expect((await place.heddle('resume', run)).holds).toMatchObject([{ address: 'call#1/note#1' }]);
});

test('and what a writer has written by then is kept', async () => {
  const place = scratch({ w: 'steps: [{name: edit, agent: dev, isolation: worktree}]' });
  const answers = place.answers({ edit: { calls: [{ tool: 'write_file', args: { path: 'new.txt', content: '' } }] } });
  const git = path.join(place.top, 'bin/git');
  fs.writeFileSync(git, fullAt('*/writers/*write-tree*'), { mode: 0o755 });
  const { run, status } = await place.heddle('run', 'w', ...answers);
  expect(status).toBe('interrupted');
  fs.rmSync(git);
  expect((await place.heddle('resume', run)).holds).toMatchObject([{ reason: 'merge:edit' }]);
});
