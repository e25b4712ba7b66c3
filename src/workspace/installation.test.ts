import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { findInstallation, PACKAGE } from './installation.ts';
import { systemProgram } from './programs.ts';
import { takeChanges } from './transfer/returning.ts';
import { captureWorkspace } from './transfer/transfer.ts';
import { byModel, noBubblewrap, scratch } from './workspace.fixture.ts';

test.skipIf(noBubblewrap)(
  'a folder of the PATH in the workspace gets no program that runs outside the sandbox',
  async () => {
    const s = scratch({ files: { '.venv/bin/node': 'kept' } });
    s.env.PATH = `${s.at('.venv/bin')}:${s.env.PATH}`;
    const script = 'cd .venv/bin; echo changed >node; touch pytest bwrap; chmod a-w .';
    expect((await s.sh(script, { authority: byModel() })).violation?.message).toContain('.venv/bin/bwrap');
    expect([fs.readdirSync(s.at('.venv/bin')), s.read('.venv/bin/node')]).toEqual([['node', 'pytest'], 'kept']);
    // While a command is still at work, its file is there.
    s.write('.venv/bin/git', '', 0o755);
    expect(systemProgram('git', s.env)).not.toContain('.venv');
  },
);

test("Node's own file counts, with each link on the way to it", () => {
  const s = scratch({ files: { 'tools/v20/node': '' } });
  fs.symlinkSync('v20', s.at('tools/current'));
  const { execPath } = process;
  onTestFinished(() => void (process.execPath = execPath));
  process.execPath = s.at('tools/current/node');
  expect(findInstallation(s)).toEqual(['tools/current', 'tools/v20/node']);
});

test("Heddle's own repository is open to its agents", () => {
  expect(findInstallation({ root: PACKAGE, env: { PATH: `${PACKAGE}/bin` } })).toEqual([]);
});

test('what another machine has put in the place of such a program does not come back', async () => {
  const s = scratch();
  s.env.PATH = `${s.at('bin')}:${s.env.PATH}`;
  s.commit();
  const place = { ...s, run: 'r1' };
  const { capture: from } = await captureWorkspace(place);
  s.write('bin/node');
  const { capture: to } = await captureWorkspace(place, { since: from });
  fs.rmSync(s.at('bin'), { recursive: true });
  await expect(takeChanges(place, s.open().runDir, { from, to, bundles: [] })).rejects.toThrow('changed bin/node');
  expect(s.exists('bin')).toBe(false);
});
