import fs from 'node:fs';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { runSetup } from '../../engine/root.ts';
import { narrow, USER_AUTHORITY } from '../../program/authority.ts';
import { resolveInside } from '../paths.ts';
import { allowing, byModel, noBubblewrap, permitting, requesting, scratch, serve } from '../workspace.fixture.ts';

const model = { authority: byModel() };

describe.skipIf(noBubblewrap)('in bubblewrap', () => {
  test("the author's command has the user's rights, but sees neither the state folder nor the engine", async () => {
    const s = scratch({ files: { '../state/key': 'private', '.env': 'A=1\n', '.heddle/a': '' } });
    const { runDir } = s.open();
    const { output } = await s.sh(`cat .env; touch ../outside .heddle/b ${runDir}/kept; echo x >${s.home}/key
      test -e /proc/${process.pid}/cwd && echo engine; mkdir -p $HEDDLE_HOME; ls $HEDDLE_HOME`);
    expect(output).toBe('A=1\n');
    expect((await s.sh(`cat ${s.home}/key`)).exit).toBe(1);
    expect(['../outside', '.heddle/b', '../state/runs/r1/files/kept'].map(s.exists)).toEqual([true, true, true]);
    expect(s.read('../state/key')).toBe('private');
  });

  test.for(['/var/tmp', '/tmp'])(
    "a model's command under %s writes only the workspace and its own folders",
    async (under) => {
      const s = scratch({ under });
      const script = 'touch inside $TMPDIR/a $XDG_CACHE_HOME/b && echo fine; touch ../outside $HOME/outside';
      expect((await s.sh(script, model)).output).toMatch(/^fine\n/);
      expect(['inside', '../outside', '../user/outside'].map(s.exists)).toEqual([true, false, false]);
    },
  );

  test('its temporary folder lasts for the run, and is not the shared one', async () => {
    const s = scratch();
    const name = `/tmp/${s.base.split('/').at(-1)}`;
    await s.sh(`echo kept >${name}`, model);
    expect((await s.run(['cat', name], model)).output).toBe('kept\n');
    expect(fs.existsSync(name)).toBe(false);
  });

  test('it gets only the usual variables, and those that are opened', async () => {
    const s = scratch({ env: { LC_ALL: 'C', MINE: '1', OPENED: '2', TOKEN: 'not-a-real-token' }, secrets: ['TOKEN'] });
    const { output } = await s.run(['env'], { authority: byModel(allowing({ env: ['OPENED', 'TOKEN'] })) });
    const names = output.split('\n').map((line) => line.split('=')[0]);
    expect(names).toEqual(expect.arrayContaining(['PATH', 'HOME', 'LC_ALL', 'OPENED']));
    expect(output).not.toMatch(/MINE|TOKEN/);
  });

  test('it reads no credentials and no .env file, unless that is named', async () => {
    const hidden = ['../user/.ssh/id', '../user/.netrc', '.env', 'app/.env.local'];
    const s = scratch({
      files: { ...Object.fromEntries(hidden.map((path) => [path, 'private'])), '.env.example': 'public' },
    });
    await s.sh('mkdir node_modules; mv app node_modules/; mv .env copy', model);
    const { output } = await s.sh(`cat ${hidden.join(' ')} .env.example copy node_modules/app/.env.local`, model);
    expect(output).toContain('public');
    expect(output).not.toContain('private');
    const opened = await s.run(['cat', '.env'], { authority: byModel(allowing({ read: ['.env'] })) });
    expect(opened.output).toBe('private');
  });

  test('locking the folder above a protected path neither opens nor loses it', async () => {
    const s = scratch({ agentWrites: true, files: { '.github/workflows/ci.yml': 'kept', '.env': 'private' } });
    s.commit();
    expect(await s.sh('chmod 0 .github .')).toMatchObject({ exit: 0, violation: undefined });
    expect([s.root, s.at('.github')].map((folder) => fs.statSync(folder).mode & 0o777)).toEqual([0o500, 0o500]);
    const { output, violation } = await s.sh('chmod 755 . .github; cat .env; echo x >.github/workflows/ci.yml');
    expect([output.includes('private'), violation, s.read('.github/workflows/ci.yml')]).toEqual([
      false,
      undefined,
      'kept',
    ]);
  });

  test.for(['--no-split-index', '--split-index', '--index-version=4'])(
    'git takes a tracked .env file for unchanged, and prints none of it: %s',
    async (form) => {
      const s = scratch({ files: { '.env': 'private', 'a.txt': '' } });
      s.commit();
      s.git('update-index', form);
      s.write('a.txt', 'changed\n');
      const { output } = await s.sh('git status --short; git diff; git grep private', { authority: byModel() });
      expect(output).toMatch(/^ M a.txt\ndiff[^]*changed/);
      expect(output).not.toContain('.env');
      expect(s.git('ls-files', '-v')).toBe('H .env\nH a.txt');
    },
  );

  test("the author's confined command gets a variable with a credential only if that is named", async () => {
    const s = scratch({ agentWrites: true, env: { MINE: 'a', NPM_TOKEN: 'b', AWS_SECRET_ACCESS_KEY: 'c' } });
    const commands = [{}, { authority: allowing({ env: ['NPM_TOKEN'] }) }, { trusted: true }];
    const results = await Promise.all(commands.map((how) => s.sh('echo $MINE$NPM_TOKEN$AWS_SECRET_ACCESS_KEY', how)));
    expect(results.map(({ output }) => output)).toEqual(['a\n', 'ab\n', 'abc\n']);
  });

  test('a command that fails is told which variables it lacked, and how to get them', async () => {
    const env = { MINE: 'a', NPM_TOKEN: 'b', DB_PASSWORD: 'c', GH_TOKEN: 'd' };
    const s = scratch({ agentWrites: true, env });
    const hint = async (script, how?) => (await s.sh(script, how)).hints.find((text) => text.includes('did not get'));
    expect(await hint('exit 1')).toMatch(/get NPM_TOKEN, DB_PASSWORD\. .*"secrets".*"allow.env"/);
    expect(await hint('test -n "$DB_PASSWORD"')).toMatch(/get DB_PASSWORD\./);
    expect(await hint('echo Set GH_TOKEN; exit 1', { trusted: true })).toMatch(/get GH_TOKEN\. .*"secrets"\.$/);
    expect(await hint('exit 1', { trusted: true })).toBeUndefined();
    expect(await hint('exit 1', { authority: byModel() })).toBeUndefined();
  });

  test("a confined setup command gets those that the config's allow.env names", async () => {
    const s = scratch({ agentWrites: true, env: { NPM_TOKEN: 'b', OTHER_TOKEN: 'c' } });
    const settings = { setup: [['sh', '-c', 'echo $NPM_TOKEN$OTHER_TOKEN >seen']], allow: { env: ['NPM_TOKEN'] } };
    await runSetup(s.open(), { settings }, 'r1', new AbortController().signal, false);
    expect(s.read('seen')).toBe('b\n');
  });

  test("it reaches none of the machine's sockets", async () => {
    const s = scratch({ agentWrites: true });
    for (const socketPath of [`${s.base}/host.sock`, `\0${s.base}`]) {
      const server = await serve(socketPath);
      for (const command of [model, {}]) expect((await s.run(requesting({ socketPath }), command)).exit).toBe(1);
      expect(server.connections).toBe(0);
      expect((await s.run(requesting({ socketPath }), { trusted: true })).output).toBe('reached');
    }
  });

  test('a reading role sees the workspace read-only', async () => {
    const s = scratch({ files: { a: 'text' } });
    const { output, hints } = await s.sh('cat a; touch b', { ...model, readOnly: true });
    expect(output).toMatch(/^text.*Read-only/);
    expect(hints.join()).toContain('read-only');
    expect(s.exists('b')).toBe(false);
  });

  test("where an agent may write, the author's command is confined unless it is trusted", async () => {
    const s = scratch({ agentWrites: true });
    const { port } = await serve(0, '127.0.0.1');
    expect((await s.run(requesting({ host: '127.0.0.1', port }))).output).toBe('reached');
    expect((await s.sh('touch ../outside')).hints.join()).toMatch(/confined.*trusted: true/);
    const remote = narrow(USER_AUTHORITY, { origin: 'remote' });
    for (const authority of [byModel(), remote]) await s.sh('touch ../outside', { authority, trusted: true });
    expect(s.exists('../outside')).toBe(false);
    expect((await s.sh('touch ../outside', { trusted: true })).exit).toBe(0);
  });

  test('protected paths can be neither written nor moved', async () => {
    const kept = ['.heddle/config.yaml', '.claude/a', '.git/config', '.github/workflows/ci.yml', 'sub/.git/config'];
    const s = scratch({ files: Object.fromEntries(kept.map((path) => [path, 'kept'])) });
    const script = `for f in ${kept.join(' ')}; do echo changed >$f; done
      mv .github moved; mv .heddle gone; rm -rf .claude; echo fine >.github/CODEOWNERS`;
    expect((await s.sh(script, model)).violation).toBeUndefined();
    expect(kept.map(s.read)).toEqual(kept.map(() => 'kept'));
    expect(s.read('.github/CODEOWNERS')).toBe('fine\n');
  });

  test('an absent one leaves no placeholder, and is moved away if a command makes it', async () => {
    const s = scratch();
    expect((await s.run(['ls', '-A'], model)).output).toBe('');
    const { violation } = await s.sh('mkdir -p .claude .github/workflows; echo x >.claude/settings.json', model);
    expect(violation).toMatchObject({
      code: 'SEC-004',
      message: expect.stringContaining('allow: {write: [".claude/**"]}'),
    });
    expect(['.claude', '.github/workflows'].map(s.exists)).toEqual([false, false]);
    const moved = /moved to (\S+)\. /.exec(violation.message)[1];
    expect(fs.readFileSync(`${moved}/settings.json`, 'utf8')).toBe('x\n');
  });

  test('a link is no way to make or replace one', async () => {
    const s = scratch({ files: { '../other/workflows/a': 'theirs', 'team/a': 'kept' } });
    fs.symlinkSync('team', s.at('.claude'));
    const { violation } = await s.sh('echo changed >team/a; rm .claude; mkdir .claude; ln -s ../other .github', model);
    expect(violation?.code).toBe('SEC-004');
    expect([s.exists('.github'), s.read('.claude/a'), s.read('../other/workflows/a')]).toEqual([
      false,
      'kept',
      'theirs',
    ]);
  });

  test('one that was made while the engine was dead is moved by the next command', async () => {
    const s = scratch();
    await s.sh('cp /dev/null a', model);
    s.write(
      '../state/runs/r1/pending.json',
      '{"watches": [{"name": ".claude", "absent": true, "since": 0}], "placeholders": []}',
    );
    s.write('.claude/a');
    expect((await s.run(['true'], { ...model, workspace: s.open() })).violation?.code).toBe('SEC-004');
    expect(s.exists('.claude')).toBe(false);
  });

  test('a confined server is not blamed for what others rightly make, and keeps no placeholder of theirs', async () => {
    const s = scratch({ agentWrites: true });
    const workspace = s.open();
    const server = await workspace.start({ argv: ['cat'], authority: USER_AUTHORITY });
    await s.sh('mkdir .claude', { workspace, trusted: true });
    resolveInside(s.root, '.github/workflows/ci.yml', allowing({ write: ['.github/workflows/**'] }), 'write');
    s.write('.github/workflows/ci.yml');
    await s.run(['true'], { workspace, authority: permitting({ exec: true, write: ['unused.txt'] }) });
    expect((await s.sh('mkdir .heddle', { workspace })).violation?.message).toMatch(/^[^\n]*\.heddle[^\n]*$/);
    expect(fs.readdirSync(s.root)).toEqual(['.claude', '.github']);
    expect((await server.stop()).violation).toBeUndefined();
    expect(s.exists('.github/workflows/ci.yml')).toBe(true);
  });

  test('naming a protected path opens that path alone', async () => {
    const s = scratch({ files: { '.heddle/config.yaml': 'kept' } });
    const authority = byModel(
      allowing({ write: ['.heddle/made/**', '.github/workflows/**', '.claude/unused/**', '**'] }),
    );
    const script = 'touch .heddle/made/a .github/workflows/ci.yml; echo x >.heddle/config.yaml; touch .claude/b';
    expect((await s.sh(script, { authority })).violation).toBeUndefined();
    expect(['.heddle/made/a', '.github/workflows/ci.yml', '.claude'].map(s.exists)).toEqual([true, true, false]);
    expect(s.read('.heddle/config.yaml')).toBe('kept');
  });

  test.for([
    ["an agent's shell", byModel],
    ['a child of a permitted program', (authority) => authority],
  ])('%s has the listed paths and no others', async ([, as]) => {
    const s = scratch({ files: { 'src/a': 'listed\n', 'docs/b': 'private', 'notes.txt': 'private' } });
    const authority = as(
      permitting({ exec: ['sh'], read: ['src/**'], write: ['out/**', 'log.txt', 'unused/x/**', 'no.txt'] }),
    );
    const script = 'cat src/a docs/b notes.txt; for f in out/c log.txt src/d docs/e f; do touch $f || echo no $f; done';
    const { output } = await s.run(['sh', '-c', `sh -c '${script}'`], { authority });
    expect(output).toMatch(/^listed\n[^]*no src\/d[^]*no docs\/e[^]*no f\n$/);
    expect(output).not.toContain('private');
    expect(fs.readdirSync(s.root, { recursive: true }).sort()).toEqual([
      'docs',
      'docs/b',
      'log.txt',
      'notes.txt',
      'out',
      'out/c',
      'src',
      'src/a',
    ]);
  });

  test('a listed path that is a link leads nowhere, and a listed program runs without being readable', async () => {
    const s = scratch({ files: { 'bin/run.sh': '#!/bin/sh\nls; touch out/a', 'other/a': '' } });
    fs.symlinkSync(s.user, s.at('out'));
    const authority = byModel(permitting({ exec: ['bin/run.sh'], write: ['out/**'] }));
    expect((await s.run(['./bin/run.sh'], { authority })).output).toMatch(/^bin\ntouch: /);
    expect(fs.readdirSync(s.user)).toEqual([]);
  });

  test('a glob that no mount can stand for is refused', async () => {
    const authority = permitting({ exec: true, read: ['**'], write: ['src/*.ts'] });
    await expect(scratch().run(['true'], { authority })).rejects.toMatchObject({ code: 'SEC-006' });
  });

  test("a coding agent keeps its own login and sees no other's", async () => {
    const files = {
      '../user/.codex/auth': 'mine\n',
      '../user/.claude/auth': 'private',
      '../user/.gitconfig': 'plain\n',
    };
    const s = scratch({ files, env: { OPENAI_API_KEY: 'not-a-real-key' } });
    const script =
      'cd; cat .codex/auth .gitconfig; test -e .claude/auth && echo seen; echo new >.codex/auth; touch .state; echo ${#OPENAI_API_KEY}';
    const child = await s.open().start({
      argv: ['sh', '-c', script],
      authority: permitting({ read: true }),
      secrets: ['OPENAI_API_KEY', 'ABSENT'],
      agent: { hosts: [], login: ['.codex'] },
    });
    expect(await text(child.stdout)).toBe('mine\nplain\n14\n');
    await child.exited;
    expect([child.stderr(), s.read('../user/.codex/auth'), s.exists('../user/.state')]).toEqual(['', 'new\n', false]);
  });
});
