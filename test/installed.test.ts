import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { hasSandbox, PACKAGE, scratch } from './scratch.ts';

const LOADER = 'node_modules/heddle/bin/load.js';
const SQLITE = 'node_modules/better-sqlite3/lib/index.js';
const LINK = 'node_modules/.bin/heddle';

const write = (path) => ({ tool: 'write_file', args: { path, content: 'changed' } });
const shell = (command) => ({ tool: 'shell', args: { command } });

/** A project with Heddle in its `node_modules`, as npm lays it out. */
function installedIn(files) {
  const project = scratch({ '.gitignore': 'node_modules\n', ...files });
  const copy = (from, to, filter?) =>
    fs.cpSync(path.join(PACKAGE, from), path.join(project.dir, to), { recursive: true, filter });
  for (const name of ['package.json', 'bin', 'builtin', 'dist/lib'])
    copy(name, `node_modules/heddle/${name}`, (file) => !/\.(cache|draft)$/.test(file));
  for (const name of ['package.json', 'lib', 'build/Release/better_sqlite3.node'])
    copy(`node_modules/better-sqlite3/${name}`, `node_modules/better-sqlite3/${name}`);
  project.write('node_modules/.bin/other', '');
  fs.symlinkSync('../heddle/bin/heddle.js', path.join(project.dir, LINK));
  fs.rmSync(`${project.top}/bin/heddle`);
  fs.symlinkSync(path.join(project.dir, LINK), `${project.top}/bin/heddle`);
  return project;
}

test.skipIf(!hasSandbox)(
  'an agent changes every package of the workspace but those that Heddle runs from',
  async () => {
    const project = installedIn({ w: 'steps: [{name: work, agent: dev}]' });
    const before = [LOADER, SQLITE].map(project.read);
    const shadows = ['node_modules/better-sqlite3.js', 'node_modules/.bin/node', 'node_modules/bindings'];
    const refused = [
      ...[LOADER, SQLITE, LINK, 'node_modules/heddle/dist/lib/cli.cjs.cache', ...shadows].map(write),
      ...[LOADER, SQLITE].map((file) => shell(`echo changed > ${file}`)),
      shell('mv node_modules moved'),
      shell('mv node_modules/heddle node_modules/moved'),
      shell(`touch ${shadows.join(' ')}`),
      shell(`ln -sf other ${LINK}`),
      shell('rm -r node_modules/.bin; touch node_modules/.bin'),
      shell(
        `mkdir bin; ln -s ../heddle/bin/heddle.js bin/heddle; rm -r node_modules/.bin; ln -s ../bin node_modules/.bin`,
      ),
    ];
    const allowed = [
      write('node_modules/a/index.js'),
      shell('mv node_modules/a node_modules/b; touch node_modules/.bin/b'),
    ];
    const { run } = await project.heddle('run', 'w', ...project.answers({ work: { calls: [...refused, ...allowed] } }));
    const { calls } = await project.heddle('show', run, '--step', 'work#1');
    expect(calls.map(({ ok }) => ok)).toEqual([...refused.map(() => false), true, true]);
    expect(calls[0]).toMatchObject({
      code: 'SEC-004',
      output: expect.stringContaining('{write: [node_modules/heddle]}'),
    });
    const unexplained = calls.filter(({ ok, output }) => !ok && !output.includes('Heddle itself'));
    expect(unexplained.map(({ args }) => args.command)).toEqual(['mv node_modules moved']);
    expect([LOADER, SQLITE].map(project.read)).toEqual(before);
    expect(shadows.filter(project.exists)).toEqual([]);
    expect(fs.realpathSync(path.join(project.dir, LINK))).toBe(`${project.dir}/node_modules/heddle/bin/heddle.js`);
  },
);

test('no patch changes Heddle, where the repository holds it, unless the workflow names its folder', async () => {
  const w = 'steps: [{name: work, agent: dev, isolation: worktree}]';
  const project = installedIn({
    '.gitignore': '*.cache\n*.cjs\n*.node\n*.wasm\n',
    '.heddle/config.yaml': 'merge: {verify: ["true"]}',
    w,
    opened: `allow: {write: [node_modules/heddle]}\n${w}`,
  });
  const added = 'node_modules/heddle/bin/added.js';
  const answers = project.answers({ work: { calls: [write(added)] } });
  const { error } = await project.heddle('run', 'w', ...answers);
  expect(error).toMatchObject({ code: 'RUN-009', message: expect.stringContaining('Heddle itself') });
  expect(project.exists(added)).toBe(false);
  expect([(await project.heddle('run', 'opened', ...answers)).status, project.exists(added)]).toEqual([
    'succeeded',
    true,
  ]);
});
