import { expect, test } from 'vitest';
import { editor } from './editor.fixture.ts';

const lint = `description: Lints ![x](https://example.com/x.png)
inputs: [{name: path, description: What to lint}, {name: depth, type: integer, default: 1}]
outputs: {report: look}
steps: [{name: look, agent: review, prompt: '{{ input.path }} {{ input.depth }}'}]`;

const head = `types: {Verdict: {type: object, properties: {score: {type: integer}, files: {type: array, items: {type: object, properties: {path: {type: string}}}}}}}
inputs: [{name: target}]
steps:
  - {name: plan, agent: architect, returns: Verdict, prompt: '{{ input.target }}'}
  - {name: call, workflow: lint, args: {path: src}}
`;
const below = '\n  - {name: last, wait: 0}\n';

test('faults are marked in unsaved text, in callers, in the config and in tests, and in no other YAML', async () => {
  const { type, quit, published } = await editor({ lint });
  const other = await type('steps:\n  - script: make\n    name: build', 'azure-pipelines.yml');
  const typo = await type('steps:\r\n  - {name: "😀é", wait: 0, next: nowhere}');
  const marks = await typo.diagnostics();
  expect(marks.map(({ code, range }) => [code, typo.textIn(range)])).toContainEqual(['FLOW-001', 'nowhere']);
  expect(await (await type('steps:\n  - {name: a, ag')).diagnostics()).toMatchObject([{ code: 'PARSE-001' }]);
  const caller = await type(head);
  expect(await caller.diagnostics()).toEqual([]);
  await type(lint.replace('agent: review', 'agent: nobody'), '.heddle/workflows/lint.yaml');
  const [broken] = await caller.diagnostics((all) => all.length > 0);
  expect([caller.textIn(broken.range), broken.message]).toEqual(['lint', expect.stringContaining('lint.yaml:4')]);
  expect(await (await type('sandbox: of', '.heddle/config.yaml')).diagnostics()).toMatchObject([{ code: 'PARSE-002' }]);
  expect(await (await type('workflw: w', '.heddle/tests/new/w.yaml')).diagnostics()).toHaveLength(1);
  expect([published.has(other.uri), await other.ask('completion'), await quit()]).toEqual([false, null, 0]);
});

test('completion knows where the cursor is, however half typed the file', async () => {
  const { type } = await editor({ lint });
  const cases: [string, string[], string[]][] = [
    ['  - ‸', ['name', 'agent'], []],
    ['  - name: x\n    agent: dev\n    pro‸', ['prompt', 'next'], ['name', 'script', 'cache']],
    ['  - name: x\n    script:\n      ‸', ['command', 'stdin'], ['agent']],
    ['  - {name: x, ag‸', ['agent'], ['name']],
    ['  - {name: x, agent: ‸}', ['dev', 'review'], []],
    ['  - name: x\n    wait: 0\n    next: ‸', ['plan', 'last', 'null'], []],
    ['  - name: x\n    half\n    conditions: [{on_result: pass, next: l‸', ['plan', 'last'], []],
    ['  - name: x\n    on_fail: ‸', ['stop', 'continue'], []],
    ['  - name: x\n    returns: ‸', ['Verdict', 'string'], []],
    ['  - name: x\n    workflow: ‸', ['lint', 'default'], []],
    ['  - name: x\n    workflow: lint\n    inputs:\n      depth: {value: 1}\n      ‸', ['path'], ['depth']],
    ['  - {name: x, invoke: {tool: read_file, args: {‸', ['path'], []],
    ['  - name: x\n    agent: dev\n    skill: [python, ‸]', ['stub-only'], []],
    ['  - name: x\n    agent: dev\n    inputs: [‸', ['plan', 'input', 'task'], []],
    ['  - name: x\n    agent: dev\n    inputs: {a: call.‸}', ['report'], []],
    ['  - name: x\n    agent: dev\n    prompt: "Do {{ plan.‸', ['score', 'files'], []],
    ['  - name: x\n    agent: dev\n    prompt: |\n      Do {{ input.‸ }}', ['target'], []],
    ['  - name: x\n    agent: dev\n    for_each: {items: plan.files, as: f}\n    prompt: Do {{ f.‸ }}', ['path'], []],
    ['  - name: x\n    agent: dev\n    prompt: |\n      Do it.\n      ‸', [], ['next', 'plan']],
    ['  # ‸', [], ['name']],
  ];
  for (const [middle, wanted, unwanted] of cases) {
    for (const ending of ['\n', '\r\n']) {
      const file = await type(`${head}${middle}${below}`.replaceAll('\n', ending));
      const labels = (await file.ask('completion')).map(({ label }) => label);
      expect(labels, middle).toEqual(expect.arrayContaining(wanted));
      expect(
        labels.filter((label) => unwanted.includes(label)),
        middle,
      ).toEqual([]);
    }
  }
  const accept = async (text, label, path?) => {
    const file = await type(text, path);
    return file.edited([(await file.ask('completion')).find((item) => item.label === label).textEdit]);
  };
  expect(await accept('‸', 'steps')).toBe('steps: ');
  expect(await accept('ste‸x: []', 'steps')).toBe('steps: []');
  expect(await accept(`${head}outputs: [plan.sc‸]`, 'score')).toContain('[plan.score]');
  expect(await accept('limits:\n  max_f‸', 'max_file_mb', '.heddle/config.yaml')).toContain('  max_file_mb: ');
  expect(await accept('workflow: lint\nanswers:\n  ‸', 'look', '.heddle/tests/lint.yaml')).toContain('  look: ');
});

test('hover shows contracts and types, and a definition is found', async () => {
  const { type, uriOf } = await editor({ lint });
  const text = `${head}  - {name: x, agent: dev, inputs: [plan.score], skill: python, next: call}`;
  const at = (word) => type(text.replace(word, `${word.slice(0, -1)}‸${word.at(-1)}`));
  const hover = async (word) => (await (await at(word)).ask('hover')).contents.value;
  expect(await hover('lint')).toMatch(
    /!\\\[x[^]*path\*\*: string. What to lint[^]*depth.*optional[^]*report[^]*agent turns/,
  );
  expect(await hover('plan.score')).toContain('integer');
  expect(await hover('returns')).toContain('type of the step');
  expect(await hover('steps')).toMatch(/target[^]*Worst case/);
  const target = async (word) => (await at(word)).ask('definition');
  expect((await target('lint')).uri).toBe(uriOf('.heddle/workflows/lint.yaml'));
  expect((await target('dev')).uri).toMatch(/builtin\/agents\/dev\.md$/);
  expect((await target('python')).uri).toMatch(/builtin\/skills\/python\.md$/);
  expect((await target('next: call')).range.start).toEqual({ line: 4, character: 11 });
  expect((await target('plan.score')).range.start).toEqual({ line: 3, character: 11 });
  expect((await target('input.target')).range.start).toEqual({ line: 1, character: 16 });
  expect(await (await at('name: plan')).ask('references', { context: { includeDeclaration: true } })).toHaveLength(2);
  expect((await (await at('lint')).ask('documentSymbol')).map(({ name }) => name)).toEqual([
    'target',
    'plan',
    'call',
    'x',
  ]);
});

test('a rename follows each use of a step, and keeps the names that others depend on', async () => {
  const { type } = await editor();
  const workflow = (name, outputs, inputs) => `outputs:${outputs}
steps:
  - {name: ${name}, agent: architect, continue: ${name}, prompt: 'The plan: {{ ${name} }}'}
  - {name: list, decide: '[1]'}
  - {name: each, for_each: {items: list, as: item}, agent: dev, inputs: [${name}]}
  - name: judge
    inputs: ${inputs}
    decide: plan == task
    conditions: [{on_result: true, next: "${name}"}, {on_result: false, next: null}]`;
  const file = await type(workflow('plan', '\n- plan\n- list', '[task, plan] # plan').replace('{{ pl', '{{ pl‸'));
  const renamed = file.edited((await file.ask('rename', { newName: 'draft' })).changes[file.uri]);
  expect(renamed).toBe(workflow('draft', '\n  plan: draft\n  list: list', '{task: task, plan: draft} # plan'));
  for (const newName of ['list', 'item', 'input', 'null', 'a b']) {
    await expect(file.ask('rename', { newName })).rejects.toThrow(/break|stands for|letters/);
  }
  await expect((await type('st‸eps: []')).ask('prepareRename')).rejects.toThrow('Only a step');
});

test('a rename follows the step into each test that reaches it', async () => {
  const direct = (name, copy) =>
    `workflow: w\r\nstep: ${name}\r\nanswers:\r\n  ${copy}review: {text: Né.}\r\n  "${name}#1/pre_hook#1": {exit: 0}\r\n  inner.review: {}\r\n` +
    `decisions: {'${name}#2': approve}\r\nexpect: {path: [${name}#1, 'inner#1/review#1']}\r\n`;
  const calling = (name, copy) => `workflow: outer
answers: {${copy}review: {}, each.${name}: {}, 'a#1/wf_w#1/${name}#1': {}}
expect: {path: ['each#1[0]/${name}#1']}`;
  const tests = { direct: `\uFEFF${direct('review', '')}`, other: 'workflow: review-only\nanswers: {review: {}}' };
  const { type, uriOf } = await editor({
    outer: `steps: [{name: each, for_each: {items: task}, workflow: w}, {name: a, agent: dev, workflows: ['w*']}]`,
    w: 'steps: []',
    ...Object.fromEntries(Object.entries(tests).map(([name, text]) => [`.heddle/tests/${name}.yaml`, text])),
  });
  const unsaved = await type(calling('review', ''), '.heddle/tests/new.yaml');
  const file = await type(`steps:
  - {name: rev‸iew, agent: review}
  - {name: inner, workflow: review-only}
  - {name: more, workflow: think}`);
  const { changes } = await file.ask('rename', { newName: 'judge' });
  const saved = uriOf('.heddle/tests/direct.yaml');
  expect(Object.keys(changes)).toEqual([file.uri, saved, unsaved.uri]);
  expect(unsaved.edited(changes[unsaved.uri])).toBe(calling('judge', 'judge: {}, '));
  await expect(file.ask('rename', { newName: 'plan' })).rejects.toThrow(/direct\.yaml.*two steps/);
  const opened = await type(direct('review', ''), '.heddle/tests/direct.yaml');
  expect(opened.edited(changes[saved])).toBe(direct('judge', 'judge: {"text":"Né."}\r\n  '));
});
