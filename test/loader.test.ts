import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { bundle } from '../scripts/build/bundle.js';
import { noticesFor } from '../scripts/build/notices.js';
import { publish } from '../scripts/build/publish.js';
import { hasSandbox, PACKAGE } from './scratch.ts';

/** A small package that is built and loaded as Heddle is. */
function installed(sources: Record<string, string>) {
  const root = fs.realpathSync(fs.mkdtempSync('/var/tmp/heddle-loader-'));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  const lib = path.join(root, 'dist/lib');
  fs.cpSync(path.join(PACKAGE, 'bin'), path.join(root, 'bin'), { recursive: true });
  const node = (args: string[], before: string[] = []) => {
    const [program, ...rest] = [...before, process.execPath, ...args];
    const { stdout, stderr } = spawnSync(program, rest, { cwd: root, env: {}, encoding: 'utf8' });
    return stdout + stderr;
  };
  return {
    root,
    lib,
    node,
    run: (before?: string[]) => node(['bin/heddle.js'], before),
    caches: () => fs.readdirSync(lib).flatMap((name) => (name.endsWith('.cache') ? path.join(lib, name) : [])),
    async build(changes: Record<string, string> = {}) {
      publish(root, { 'package.json': '{"type": "module"}', ...sources, ...changes });
      const built = await bundle(root, { cli: 'cli.js', index: 'index.js' }, ['outside']);
      publish(lib, built.files);
      return built;
    },
  };
}

const saying = (word: string) => ({ 'cli.js': `export const main = () => console.log('${word}');`, 'index.js': '' });

test('bytecode is saved once, and never stands in for other code of the same length', async () => {
  const made = installed(saying('one'));
  await made.build();
  expect(made.run()).toBe('one\n');
  const [cache] = made.caches();
  const { ino } = fs.statSync(cache);
  expect(made.run()).toBe('one\n');
  expect(fs.statSync(cache).ino).toBe(ino);
  await made.build(saying('two'));
  expect(made.run()).toBe('two\n');
});

test('a module of megabytes is read whole, and so is its cache', async () => {
  const text = 'é'.repeat(1_200_000);
  const made = installed({ 'cli.js': `export const main = () => console.log('${text}'.slice(-1));`, 'index.js': '' });
  await made.build();
  expect(made.run()).toBe('é\n');
  const { ino } = fs.statSync(made.caches()[0]);
  expect([made.run(), fs.statSync(made.caches()[0]).ino]).toEqual(['é\n', ino]);
});

test('a cache that is damaged, cut short or made under other V8 flags is replaced', async () => {
  const made = installed(saying('one'));
  await made.build();
  made.run();
  const [cache] = made.caches();
  const whole = fs.readFileSync(cache);
  const altered = Buffer.from(whole);
  altered.write('two', whole.indexOf('one', fs.statSync(path.join(made.lib, 'cli.cjs')).size));
  for (const bytes of [altered, whole.subarray(0, -40), Buffer.alloc(whole.length), Buffer.alloc(0)]) {
    fs.writeFileSync(cache, bytes);
    expect(made.run()).toBe('one\n');
    expect(fs.readFileSync(cache).equals(bytes)).toBe(false);
  }
  const { ino } = fs.statSync(cache);
  expect(made.node(['--no-opt', 'bin/heddle.js'])).toBe('one\n');
  expect(fs.statSync(cache).ino).not.toBe(ino);
});

test.skipIf(!hasSandbox || process.platform !== 'linux')('a read-only install runs with no cache', async () => {
  const made = installed(saying('one'));
  await made.build();
  expect(made.run(['bwrap', '--ro-bind', '/', '/', '--dev', '/dev'])).toBe('one\n');
  expect(made.caches()).toEqual([]);
});

test('entry points share their modules, and find files, built-ins and ES modules outside the bundle', async () => {
  const made = installed({
    'shared.js': 'export class Fault extends Error {}',
    'lazy.js': "export { Fault } from './shared.js';",
    'cli.js': "export const main = async () => new (await import('./lazy.js')).Fault();",
    'index.js': `import os, { EOL } from 'node:os';
      import { readFileSync } from 'node:fs';
      export { Fault } from './shared.js';
      export const found = async () => [
        os.EOL === EOL, readFileSync(new URL('../../note.txt', import.meta.url), 'utf8'), (await import('outside')).word,
      ];`,
    'note.txt': 'beside',
    'node_modules/outside/package.json': '{"type": "module", "exports": "./index.js"}',
    'node_modules/outside/index.js': "export const word = await 'é';",
    'use.js': `import { main } from './dist/lib/cli.js';
      import { Fault, found } from './dist/lib/index.js';
      console.log((await main()) instanceof Fault, ...(await found()));`,
  });
  await made.build();
  expect([made.node(['use.js']), made.node(['use.js'])]).toEqual(Array(2).fill('true true beside é\n'));
});

test('a shared module runs when it is first used, a library at once, and a changed export is seen', async () => {
  const made = installed({
    'node_modules/library/index.js': "console.log('library');",
    'shared.js': "console.log('shared'); export let count = 0; export const bump = () => count++;",
    'lazy.js': "export { count } from './shared.js';",
    'index.js': "import 'library';",
    'cli.js': `import 'library';
      import { bump, count } from './shared.js';
      export async function main() {
        console.log('main');
        bump();
        console.log(count, (await import('./lazy.js')).count);
      }`,
  });
  await made.build();
  expect(made.run()).toBe('library\nmain\nshared\n1 1\n');
});

test('small shared modules come in the file of the entry point', async () => {
  const made = installed({
    'small.js': "export const small = 'small';",
    'large.js': `export const large = '${'x'.repeat(10_000)}';`,
    'index.js': "export * from './small.js'; export const later = () => import('./large.js');",
    'cli.js': `import { small } from './small.js';
      import { large } from './large.js';
      export const main = () => console.log(small, large.length);`,
  });
  await made.build();
  expect(made.run()).toBe('small 10000\n');
  expect(made.caches()).toHaveLength(2);
});

test('a library that copies a built-in key by key gets all of it', async () => {
  const made = installed({
    'node_modules/library/package.json': '{}',
    'node_modules/library/index.js': "const os = require('node:os'); exports.os = os.__esModule ? os : { ...os };",
    'cli.js': "import { os } from 'library'; export const main = () => console.log(typeof os.homedir);",
    'index.js': '',
  });
  await made.build();
  expect(made.run()).toBe('function\n');
});

test('the notices have the licence of each bundled package', async () => {
  const made = installed({
    'cli.js': "export { main } from '@scope/inside';",
    'index.js': '',
    'node_modules/@scope/inside/package.json': '{"name": "@scope/inside", "version": "1.2.3", "license": "MIT"}',
    'node_modules/@scope/inside/index.js': 'export const main = () => {};',
    'node_modules/@scope/inside/LICENSE.md': 'Keep this notice.',
  });
  expect(noticesFor(made.root, [(await made.build()).metafile])).toContain(
    '@scope/inside 1.2.3 (MIT)\n\nKeep this notice.',
  );
});
