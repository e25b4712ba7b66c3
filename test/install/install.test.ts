import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { PACKAGE } from '../scratch.ts';

// These test the last commit, which is what a clone or a git URL gives.
const top = fs.realpathSync(fs.mkdtempSync('/var/tmp/heddle-install-'));
const clone = path.join(top, 'clone');
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^npm_(package|lifecycle|config_local_prefix)/.test(name),
);
const env = { ...Object.fromEntries(inherited), HEDDLE_HOME: path.join(top, 'state'), TMPDIR: top };
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

function consumer(name, source) {
  const folder = path.join(top, name);
  fs.mkdirSync(path.join(folder, '.heddle/workflows'), { recursive: true });
  fs.writeFileSync(path.join(folder, 'package.json'), '{"type": "module", "private": true}');
  run(folder, 'npm', 'install', '--no-audit', '--no-fund', source);
  return folder;
}

let demoFromClone;
let fromTarball;

beforeAll(() => {
  run(top, 'git', 'clone', '--quiet', PACKAGE, clone);
  demoFromClone = run(clone, 'npm', 'run', 'demo');
  const tarball = run(clone, 'npm', 'pack', '--silent').trim().split('\n').at(-1);
  fromTarball = consumer('from-tarball', path.join(clone, tarball));
});
afterAll(() => fs.rmSync(top, { recursive: true, force: true }));

test('in a fresh clone, npm run demo sets itself up, and leaves the clone clean', () => {
  expect(demoFromClone).toContain('fix succeeded');
  expect(run(clone, 'git', 'status', '--porcelain')).toBe('');
});

test('installed from a tarball, the demo runs, and the package has no install script', () => {
  expect(run(fromTarball, 'node_modules/.bin/heddle', 'demo')).toContain('fix succeeded');
  expect(run(fromTarball, 'node_modules/.bin/wf')).toContain('review-only');
  const { packages } = JSON.parse(fs.readFileSync(path.join(fromTarball, 'package-lock.json'), 'utf8'));
  expect(packages['node_modules/heddle'].hasInstallScript).toBeUndefined();
});

test('installed from a git URL, the demo runs', () => {
  const folder = consumer('from-git', `git+${pathToFileURL(clone).href}`);
  expect(run(folder, 'node_modules/.bin/heddle', 'demo')).toContain('fix succeeded');
});

test('a wrong argument to a workflow does not compile', () => {
  const write = (name, content) => fs.writeFileSync(path.join(fromTarball, name), content);
  write(
    '.heddle/workflows/greet.yaml',
    `inputs: [{name: who}, {name: tone, type: {enum: [warm, formal]}, default: warm}]
outputs: {length: count}
steps: [{name: count, inputs: [input.who, input.tone], decide: size(who + tone)}]`,
  );
  run(fromTarball, 'node_modules/.bin/heddle', 'types');
  const lines = [
    "import { openProject } from 'heddle';",
    "const result = await openProject().run('greet', { inputs: { who: 'you', tone: 'formal' } });",
    "if (result.status === 'succeeded') result.outputs.length.toFixed();",
    "await openProject().run('review-only', { task: 'Look' });",
    "await openProject().run('greet', { inputs: { who: 7 } });",
    "await openProject().run('greet', { inputs: { who: 'you', tone: 'rude' } });",
    "await openProject().run('greet', { inputs: { who: 'you', extra: 1 } });",
    "await openProject().run('greet');",
    "await openProject().run('greeet');",
    'result.outputs.length.toFixed();',
  ];
  write('calls.ts', lines.join('\n'));
  const tsc = path.join(PACKAGE, 'node_modules/typescript/bin/tsc');
  const args = [tsc, '--noEmit', '--strict', '--module', 'nodenext', 'calls.ts', '.heddle/workflows.d.ts'];
  const { stdout } = spawnSync(process.execPath, args, { cwd: fromTarball, encoding: 'utf8' });
  const faults = [...stdout.matchAll(/^(\S+)\((\d+),/gm)].map(([, file, line]) => `${file}:${line}`);
  expect(faults, stdout).toEqual([5, 6, 7, 8, 9, 10].map((line) => `calls.ts:${line}`));
});
