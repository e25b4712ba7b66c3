import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { catalogProject, TRIVIAL } from './catalog.fixture.ts';

const TARGET = 'registry:acme/greet@v1';
const GREET = '.heddle/workflows/greet.yaml';
const LOCK = '.heddle/heddle.lock';
const calling = (target) => `steps: [{name: call, workflow: '${target}'}]`;

async function pinned(published = { [GREET]: TRIVIAL }, files = {}) {
  const p = catalogProject({ w: calling(TARGET), local: TRIVIAL, ...files });
  const commit = p.publish('greet', published);
  await p.lock();
  return { ...p, commit, elsewhere: { home: `${p.top}/another-home` } };
}

test('a remote is refused until it is pinned, and then needs no network', async () => {
  const p = catalogProject({ w: calling(TARGET) });
  const commit = p.publish('greet', { [GREET]: TRIVIAL });
  expect(await p.faults('w')).toEqual([`COMP-001 ${TARGET} is not pinned.`]);
  expect(await p.lock()).toEqual([{ target: TARGET, commit }]);
  fs.rmSync(`${p.top}/registry`, { recursive: true });
  expect(await p.faults('w')).toEqual([]);
  expect(p.open().workflow(TARGET)).toMatchObject({ name: 'greet', origin: 'remote', text: TRIVIAL });
});

test('the secrets of a remote, and of its callees, are among those of the project', async () => {
  const p = await pinned(
    {
      [GREET]: calling('near'),
      '.heddle/workflows/near.yaml': calling('far'),
      '.heddle/workflows/far.yaml': 'steps: [{name: s, script: {command: env, secrets: [A]}}]',
    },
    { w: `steps: [{name: call, workflow: '${TARGET}', permits: {exec: [env], secrets: [A, UNUSED]}}]` },
  );
  expect(p.open().secretNames()).toEqual(['A']);
  expect(p.open(p.elsewhere).secretNames()).toEqual(['A', 'UNUSED']);
});

test('another machine fetches what is pinned, and refuses a tag that has moved', async () => {
  const p = await pinned();
  expect(await p.faults('w', p.elsewhere)).toEqual([]);
  p.publish('greet', { [GREET]: `${TRIVIAL}\n# Swapped.` });
  expect(p.open().workflow(TARGET).text).toBe(TRIVIAL);
  const fresh = { home: `${p.top}/third-home` };
  expect(await p.faults('w', fresh)).toEqual([expect.stringMatching(/^COMP-001 .* has moved/)]);
  await p.lock();
  expect(await p.faults('w', fresh)).toEqual([]);
});

test('an unreachable remote stops only its callers, and leaves the lockfile alone', async () => {
  const p = await pinned();
  const before = p.read(LOCK);
  fs.rmSync(`${p.top}/registry`, { recursive: true });
  expect(await p.faults('w', p.elsewhere)).toEqual([expect.stringMatching(/^COMP-001 .* cannot be fetched/)]);
  expect(await p.faults('local', p.elsewhere)).toEqual([]);
  await expect(p.lock()).rejects.toMatchObject({ failure: { code: 'COMP-001', diagnostics: [{ line: 1 }] } });
  expect(p.read(LOCK)).toBe(before);
});

test.each(['commit', 'digest'])('a pin with another %s is refused', async (field) => {
  const p = await pinned();
  const value = JSON.parse(p.read(LOCK)).remotes[TARGET][field];
  p.write(LOCK, p.read(LOCK).replace(value, '0'.repeat(value.length)));
  expect(await p.faults('w')).toEqual([expect.stringMatching(/^COMP-001/)]);
});

test('a stored copy that was changed is fetched again', async () => {
  const p = await pinned();
  const copy = `${p.env.HEDDLE_HOME}/remotes/${JSON.parse(p.read(LOCK)).remotes[TARGET].digest}.json`;
  p.write(copy, p.read(copy).replace('true', 'false'));
  expect(p.open().workflow(TARGET)).toHaveProperty('missing');
  expect(await p.faults('w')).toEqual([]);
  expect(p.open().workflow(TARGET).text).toBe(TRIVIAL);
});

test("a remote brings its own files, and sees none of the project's", async () => {
  const published = {
    [GREET]: TRIVIAL,
    '.heddle/workflows/hélper.yaml': TRIVIAL,
    '.heddle/agents/dev.md': 'Their dev.',
    '.heddle/skills/tone/SKILL.md': 'Their tone.',
    'lib/deep.yaml': TRIVIAL,
  };
  const p = await pinned(published, { '.heddle/agents/ours.md': 'Ours.', 'docs/ours.md': 'Ours.' });
  const catalog = p.open();
  const from = catalog.workflow(TARGET);
  const origins = ['hélper', '../../lib/deep.yaml', 'think'].map((name) => catalog.workflow(name, from).origin);
  expect(origins).toEqual(['remote', 'remote', 'author']);
  expect(catalog.role('dev', from)).toMatchObject({ id: `${TARGET}:dev`, prompt: 'Their dev.' });
  expect([catalog.role('review', from).id, catalog.skill('tone', from).body]).toEqual(['review', 'Their tone.']);
  const ours = [catalog.workflow('local', from), catalog.role('ours', from), catalog.skill('docs/ours.md', from)];
  for (const found of ours) expect(found).toHaveProperty('missing');
});

test('the remotes that a remote calls are pinned too', async () => {
  const p = catalogProject({ w: calling(TARGET) });
  p.publish('leaf', { '.heddle/workflows/leaf.yaml': TRIVIAL });
  p.publish('greet', { [GREET]: calling('registry:acme/leaf@v1') });
  expect((await p.lock()).map(({ target }) => target)).toEqual([TARGET, 'registry:acme/leaf@v1']);
  expect(await p.faults('w', { home: `${p.top}/another-home` })).toEqual([]);
});

test('a repo step takes a branch, a tag or a commit, and names a workflow that is there', async () => {
  const p = catalogProject();
  const commit = p.publish('greet', { [GREET]: TRIVIAL });
  const step = (ref, name = 'greet') =>
    `{name: s${ref}, repo: ../registry/acme/greet, ref: '${ref}', workflow_name: ${name}}`;
  p.write('w', `steps: [${['main', 'v1', commit].map((ref) => step(ref)).join()}]`);
  expect((await p.lock()).map((pin) => pin.commit)).toEqual([commit, commit, commit]);
  expect(await p.faults('w', { home: `${p.top}/another-home` })).toEqual([]);
  p.write('w', `steps: [${step('v1', 'gret')}]`);
  await expect(p.lock()).rejects.toThrow('Did you mean "greet"?');
});

test('a URL or a ref that git would take for something else is refused before git starts', () => {
  const catalog = catalogProject().open();
  for (const repo of ['--upload-pack=x', 'ext::x', 'ssh://-option/x', 'user@-option:x', 'a\nb']) {
    expect(catalog.workflow({ repo, ref: 'main', name: 'w' }).missing).toContain('is not the URL');
  }
  for (const ref of ['--all', '+a:b', 'a:b', 'refs/*', 'a..b', '']) {
    expect(catalog.workflow({ repo: '../repo', ref, name: 'w' }).missing).toContain('is not a git ref');
  }
  for (const target of ['registry:acme/greet', 'registry:../greet@v1', 'registry:-a/b@v1']) {
    expect(catalog.workflow(target).missing).toContain('is not a registry address');
  }
});

test("inside a git hook, a fetch leaves the project's repository alone", async () => {
  const p = await pinned();
  const env = { ...p.env, GIT_DIR: `${p.dir}/.git`, GIT_OBJECT_DIRECTORY: `${p.dir}/.git/objects` };
  const before = p.git('count-objects', '-v');
  expect(await p.faults('w', { ...p.elsewhere, env })).toEqual([]);
  expect(p.git('count-objects', '-v')).toBe(before);
});

test('a plain web server can host a remote, and a Windows file there loads', async () => {
  const p = catalogProject({ w: calling(TARGET) });
  p.publish('greet', {
    [GREET]: '\uFEFFsteps:\r\n  - {name: a, agent: poet}\r\n',
    '.heddle/agents/poet.md': '\uFEFFDéjà.\r\n',
  });
  p.git('-C', '../registry/acme/greet', 'update-server-info');
  const server = http.createServer(({ url }, response) => {
    fs.readFile(`${p.top}/registry${url.split('?')[0]}`, (error, data) =>
      response.writeHead(error ? 404 : 200).end(data),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  p.write('.heddle/config.yaml', `registry: "http://127.0.0.1:${server.address().port}/{owner}/{name}/.git"`);
  await p.lock();
  expect(await p.faults('w')).toEqual([]);
  const catalog = p.open();
  expect(catalog.role('poet', catalog.workflow(TARGET)).prompt).toBe('Déjà.');
});
