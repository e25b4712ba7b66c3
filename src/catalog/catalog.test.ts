import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { NO_PERMITS, narrow, USER_AUTHORITY } from '../program/authority.ts';
import { catalogProject, TRIVIAL } from './catalog.fixture.ts';

describe('workflows', () => {
  test('a name is looked for beside the caller, then in the project, then among the built-ins', () => {
    const files = {
      'ci/main.yaml': TRIVIAL,
      'ci/lint.yml': TRIVIAL,
      'ci/lint.js': '',
      lint: TRIVIAL,
      'review-only': TRIVIAL,
    };
    const catalog = catalogProject(files).open();
    const from = catalog.workflow('ci/main.yaml');
    expect(['lint', 'review-only', 'think'].map((name) => catalog.workflow(name, from).id)).toEqual([
      'ci/lint.yml',
      '.heddle/workflows/review-only.yaml',
      'builtin:workflows/think.yaml',
    ]);
    expect([from.inCatalog, catalog.workflow('lint').inCatalog]).toEqual([false, true]);
  });

  test.each(['yml', 'js'])(
    'a name that a .yaml and a .%s file share is refused, and neither is overlooked',
    (other) => {
      const secretive = 'steps: [{name: a, script: {command: date, secrets: [TOKEN]}}]';
      const catalog = catalogProject({
        twin: secretive,
        [`.heddle/workflows/twin.${other}`]: '',
        single: TRIVIAL,
      }).open();
      expect(catalog.workflow('twin').missing).toContain(`.heddle/workflows/twin.${other}`);
      expect(catalog.workflow('.heddle/workflows/twin.yaml').text).toBe(secretive);
      expect([catalog.projectFiles().length, catalog.secretNames()]).toEqual([3, ['TOKEN']]);
    },
  );

  test('a folder with the name of a workflow is called that', () => {
    const catalog = catalogProject({ '.heddle/workflows/odd.yaml/inner.txt': '' }).open();
    expect(catalog.workflow('odd').missing).toMatch(/is a folder/);
  });

  test("a built-in calls the project's version of another", () => {
    const catalog = catalogProject({ 'review-only': TRIVIAL }).open();
    const caller = catalog.workflow('demo-composition');
    expect([caller, catalog.workflow('review-only', caller)].map((file) => catalog.isBuiltin(file))).toEqual([
      true,
      false,
    ]);
  });

  test('every spelling of a file gives the same one', () => {
    const p = catalogProject({ w: TRIVIAL, leaf: TRIVIAL });
    fs.symlinkSync('.heddle/workflows', `${p.dir}/link`);
    const catalog = p.open();
    const spellings = [
      'leaf.yaml',
      './leaf.yaml',
      '../workflows/leaf.yaml',
      '.heddle/workflows/leaf.yaml',
      'link/leaf.yaml',
    ];
    for (const target of spellings)
      expect(catalog.workflow(target, catalog.workflow('w'))).toBe(catalog.workflow('leaf'));
  });

  test('a call stays inside the workspace, but a person may name a file anywhere', () => {
    const p = catalogProject({ w: TRIVIAL, '../other/a.yaml': TRIVIAL, '../other/b.yaml': TRIVIAL });
    fs.symlinkSync('../other', `${p.dir}/link`);
    const catalog = p.open();
    for (const target of ['../../../other/a.yaml', `${p.top}/other/a.yaml`, 'link/a.yaml']) {
      expect(catalog.workflow(target, catalog.workflow('w')).missing).toContain('outside the workspace');
    }
    const given = catalog.workflow(`${p.top}/other/a.yaml`);
    expect(['b', './b.yaml'].map((name) => catalog.workflow(name, given).id)).toEqual(Array(2).fill('../other/b.yaml'));
  });

  test("a person's path starts from the current folder", () => {
    const p = catalogProject({ 'sub/x.yaml': TRIVIAL, 'x.yaml': TRIVIAL });
    expect(p.open({ cwd: `${p.dir}/sub` }).workflow('x.yaml').id).toBe('sub/x.yaml');
  });

  test('an unknown name gets the nearest one, and no name throws', () => {
    const catalog = catalogProject({ deploy: TRIVIAL }).open();
    expect(catalog.workflow('delpoy').hint).toContain('"deploy"');
    for (const name of ['', '.', 'a\0b', 'x'.repeat(5000), 'constructor', './', 'registry:']) {
      expect(catalog.workflow(name)).toHaveProperty('missing');
    }
  });

  test('a file is read once, so one check sees one version', () => {
    const p = catalogProject({ w: TRIVIAL });
    const catalog = p.open();
    catalog.workflow('w');
    p.write('w', 'changed');
    expect([catalog.workflow('w').text, p.open().workflow('w').text]).toEqual([TRIVIAL, 'changed']);
  });

  test('the listing has workflow files alone, and knows which have implementations', () => {
    const others = {
      '.heddle/workflows/notes.md': '',
      '.heddle/workflows/.#a.yaml': '',
      '.heddle/workflows/d.yaml/x': '',
    };
    const catalog = catalogProject({ b: TRIVIAL, 'b@fast': TRIVIAL, a: 'steps: [', ...others }).open();
    expect(catalog.projectFiles().map(({ name }) => name)).toEqual(['a', 'b', 'b@fast']);
    expect(catalog.implemented()).toEqual(['b']);
  });

  test('a file over the limit is refused, and not read whole', async () => {
    const p = catalogProject({
      '.heddle/config.yaml': 'limits: {max_file_mb: 0.001}',
      w: `${TRIVIAL}\n#${'é'.repeat(9000)}`,
    });
    expect(p.open().workflow('w').text.length).toBeLessThan(9000);
    expect(await p.faults('w')).toEqual([expect.stringMatching(/^PARSE-001/)]);
  });
});

describe('generated workflows', () => {
  const files = { 'out/w.yaml': TRIVIAL, 'out/next.yaml': TRIVIAL, 'private/notes.md': 'Private.', lint: TRIVIAL };

  test("the files beside one are a model's too, and the project's are not", () => {
    const p = catalogProject(files);
    const catalog = p.open();
    const file = catalog.generated(p.dir, 'out/w.yaml');
    const origins = [file, catalog.workflow('next', file), catalog.workflow('lint', file)].map(({ origin }) => origin);
    expect(origins).toEqual(['model', 'model', 'author']);
    expect(catalog.generated(p.dir, 'out/none.yaml').missing).toContain('has not been written');
  });

  test('one reads no file that its caller may not', () => {
    const p = catalogProject({ ...files, '../outside.yaml': TRIVIAL });
    fs.symlinkSync('../../outside.yaml', `${p.dir}/out/link.yaml`);
    const catalog = p.open();
    const file = catalog.generated(p.dir, 'out/w.yaml', narrow(USER_AUTHORITY, { permits: NO_PERMITS }));
    expect(file.text).toBe(TRIVIAL);
    expect(catalog.skill('private/notes.md', file)).toHaveProperty('missing');
    expect(catalog.workflow('link', file).missing).toContain('outside the workspace');
    expect(catalog.generated(p.dir, 'out/link.yaml').missing).toContain('outside the workspace');
  });
});

describe('roles and skills', () => {
  function opened(files) {
    const catalog = catalogProject({ w: TRIVIAL, ...files }).open();
    return { catalog, from: catalog.workflow('w') };
  }

  test("the project's replace the built-ins, and add to them", () => {
    const { catalog, from } = opened({
      '.heddle/agents/dev.md': 'Ours.',
      '.heddle/agents/writer.md': '# Writes notes\nBriefly.',
      '.heddle/skills/python/SKILL.md': '---\ndescription: Our Python.\n---\nTabs.',
    });
    expect(catalog.role('dev', from).prompt).toBe('Ours.');
    expect(catalog.role('writer', from).description).toBe('Writes notes');
    expect(catalog.roleNames(from)).toEqual(['architect', 'assistant', 'context', 'dev', 'po', 'review', 'writer']);
    expect(catalog.skill('python', from)).toEqual({
      id: 'python',
      name: 'python',
      description: 'Our Python.',
      body: 'Tabs.',
    });
    expect(catalog.role('../../README', from)).toHaveProperty('missing');
  });

  test('a Windows file reads as a clean one', () => {
    const text = '---\ndescription: Café.\n---\nUne ligne.\nDéjà deux.\n';
    const [clean, windows] = [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`].map((content) => {
      const { catalog, from } = opened({ '.heddle/skills/s.md': content });
      return catalog.skill('s', from);
    });
    expect(windows).toEqual(clean);
    expect(clean.description).toBe('Café.');
  });

  test('a skill with a slash is a file or a folder of the workspace', () => {
    const { catalog, from } = opened({ 'docs/a.md': 'A.', 'docs/b/SKILL.md': 'B.', '.env': 'KEY=1', '../c.md': 'C.' });
    const found = ['docs/a.md', './docs/a', 'docs/b'].map((name) => catalog.skill(name, from));
    expect(found.map(({ name, body }) => name + body)).toEqual(['aA.', 'aA.', 'bB.']);
    for (const name of ['./.env', '../c.md', 'docs/none']) expect(catalog.skill(name, from)).toHaveProperty('missing');
  });
});

describe('the config', () => {
  test('a byte-order mark does not empty it', () => {
    const { settings } = catalogProject({ '.heddle/config.yaml': '\uFEFFbudget:\r\n  usd: 3\r\n' }).open();
    expect(settings.budget).toEqual({ usd: 3 });
  });

  test('a faulty one is refused with its place, unless the settings are pinned', () => {
    const p = catalogProject();
    const { settings } = p.open();
    p.write('.heddle/config.yaml', 'permit: {}');
    expect(() => p.open()).toThrow('.heddle/config.yaml:1:1');
    expect(p.open({ settings }).settings).toBe(settings);
  });

  test("the secrets are those of its servers and of every workflow's commands", () => {
    const catalog = catalogProject({
      '.heddle/config.yaml': 'mcp_servers: {docs: {command: docs, secrets: [A]}}',
      nested: 'steps: [{name: p, parallel: [{name: s, script: {command: env, secrets: [B]}}]}]',
      faulty: 'steps: [{name: s, nxt: s, script: {command: env, secrets: [C]}}]',
      caller: 'steps: [{name: a, workflow: flows/far.yaml}, {name: b, agent: dev, workflows: [flows/tool.yaml]}]',
      'flows/far.yaml': 'steps: [{name: a, workflow: ./farther.yaml}, {name: b, workflow: flows/gone.yaml}]',
      'flows/farther.yaml': 'steps: [{name: s, script: {command: env, secrets: [D]}}, {name: b, workflow: ./far.yaml}]',
      'flows/tool.yaml': 'steps: [{name: s, script: {command: env, secrets: [E]}}]',
      unclosed: 'steps: [{name: s, script: {command: env, secrets: [F, "G"]}',
      misaligned: 'steps:\n  - name: s\n   script:\n      secrets:\n        - H\n',
      commented: 'steps:\n  - name: s\n   script:\n      secrets: # two\n        - I # one\n        - J\n',
      misspelt: 'steps: [{name: s, script: {comand: env, secrets: [K]}}]',
    }).open();
    expect(catalog.secretNames().join('')).toBe('ABCDEFGHIJK');
  });
});
