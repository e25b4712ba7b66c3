import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { NO_PERMITS } from '../../program/authority.ts';
import { DEFAULT_SETTINGS } from '../../program/settings.ts';
import { PACKAGE } from '../installation.ts';
import { systemProgram } from '../programs.ts';
import { byModel, noBubblewrap, permitting, scratch } from '../workspace.fixture.ts';
import { preflight } from './preflight.ts';

const script = (more) => ({ kind: 'script', name: 'build', inputs: [], secrets: [], ...more });
const agent = (more) => ({
  kind: 'agent',
  name: 'work',
  inputs: [],
  tools: ['shell'],
  writes: true,
  workflows: {},
  preHooks: [],
  postHooks: [],
  ...more,
});
const call = (workflow, more) => ({ kind: 'call', name: 'call', inputs: [], target: { workflow }, ...more });
const permits = (keys) => ({ permits: { ...NO_PERMITS, exec: true, ...keys } });

function program(bodies, settings) {
  const contract = { effects: { agent_writes: bodies.main.some((step) => step.writes) } };
  const workflows = Object.entries(bodies).map(([name, steps]) => [name, { origin: 'author', steps, contract }]);
  return {
    root: 'main',
    workflows: Object.fromEntries(workflows),
    tools: {},
    settings: { ...DEFAULT_SETTINGS, ...settings },
  };
}

/** A machine whose PATH has only these programs, and a stand-in for bubblewrap if one is given. */
function machine(programs, bwrap) {
  const s = scratch({ agentWrites: true });
  s.env.PATH = `${s.base}/bin`;
  fs.mkdirSync(s.env.PATH);
  for (const name of programs) fs.symlinkSync(systemProgram(name, process.env), `${s.env.PATH}/${name}`);
  if (bwrap) s.write('../bin/bwrap', bwrap, 0o755);
  return s;
}

test('a missing or empty secret refuses the run', async () => {
  const needy = program({ main: [call('child')], child: [script({ secrets: ['A', 'B', 'C'] })] });
  const refusal = { code: 'RUN-003', message: expect.stringContaining('B, C are not set') };
  await expect(preflight(needy, { env: { A: 'set', B: '' } })).rejects.toMatchObject(refusal);
});

test('with the sandbox off, each run says so and nothing is refused', async () => {
  const bare = program({ main: [script(permits({ write: ['*.ts'] }))] }, { sandbox: 'off' });
  expect(await preflight(bare, { env: {} })).toEqual([expect.stringContaining('sandbox: off')]);
});

describe.runIf(process.platform === 'linux').for([
  ['missing', undefined, 'was not found'],
  ['broken', '#!/bin/sh\necho "bwrap: no namespaces" >&2; exit 1', 'no namespaces'],
])('where bubblewrap is %s', ([, bwrap, reason]) => {
  test('the run says what it does without, and why', async () => {
    const notices = await preflight(program({ main: [agent(permits({})), script()] }), machine([], bwrap));
    expect(notices).toEqual([expect.stringMatching(new RegExp(`no shell.*unconfined.*${reason}.*sandbox: off`))]);
  });

  test("permits over a callee's command refuse the run, unless they take nothing that needs a sandbox", async () => {
    const s = machine([], bwrap);
    const under = (keys) => preflight(program({ main: [call('child', permits(keys))], child: [script()] }), s);
    await expect(under({ read: true })).rejects.toMatchObject({
      code: 'SEC-006',
      message: expect.stringContaining('build'),
    });
    await expect(under({ read: ['**'], write: ['**'], net: true })).resolves.toBeDefined();
  });

  test("the author's command runs once, and a model's does not", async () => {
    const s = machine(['sh'], bwrap);
    expect(await s.sh('echo x >>ran; echo fine')).toMatchObject({ exit: 0, output: 'fine\n' });
    for (const authority of [byModel(), permitting({ exec: true })]) {
      await expect(s.sh('echo x >>ran', { authority })).rejects.toMatchObject({ code: 'SEC-006' });
    }
    expect([s.read('ran'), await s.open().hasShell()]).toEqual(['x\n', false]);
  });
});

describe.skipIf(noBubblewrap)('with bubblewrap', () => {
  test('a glob is refused only where a command could run under it', async () => {
    const under = (keys) =>
      preflight(program({ main: [agent(permits({ write: ['*.md'], ...keys }))] }), machine(['bwrap']));
    await expect(under({})).rejects.toMatchObject({ code: 'SEC-006', message: expect.stringContaining('*.md') });
    expect(await under({ exec: [] })).toEqual([]);
  });

  test('a list of hosts takes socat', async () => {
    const listed = program({ main: [script(permits({ net: ['127.0.0.2'] }))] });
    await expect(preflight(listed, machine(['bwrap']))).rejects.toThrow('apt install socat');
  });

  test('many paths to one workflow cost no more than one', async () => {
    const levels = Array.from({ length: 40 }, (_, n) => [`w${n}`, [1, 2].map(() => call(`w${n + 1}`, permits({})))]);
    const deep = program({ main: [call('w0')], ...Object.fromEntries(levels), w40: [script()] });
    expect(await preflight(deep, machine(['bwrap']))).toEqual([]);
  });
});

test("a run whose agent may write Heddle's own source says so", async () => {
  const noticesOf = (step) => preflight(program({ main: [step] }), { root: PACKAGE, env: process.env });
  expect((await noticesOf(agent())).join()).toContain("Heddle's own");
  expect((await noticesOf(agent({ writes: false }))).join()).not.toContain("Heddle's own");
});
