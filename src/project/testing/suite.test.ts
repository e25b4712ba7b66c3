import fs from 'node:fs';
import { createServer } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { hasSandbox } from '../../../test/scratch.ts';
import { tested } from './testing.fixture.ts';

const fine = { '*': { text: 'Fine.' } };
const gated = `
outputs: [plan, size]
steps:
  - {name: plan, agent: architect, human_gate: {approvers: [someone-else]}}
  - {name: size, ask: How many?, returns: integer}
  - {name: nap, wait: 3600}`;

test('decisions are taken in order, and each unmet expectation is named', async () => {
  const { tried, project, env } = tested({ w: gated });
  const given = { answers: fine, decisions: { plan: [{ reject: 'Shorter.' }, 'approve'], size: { answer: 3 } } };
  const path = ['plan#1', 'plan#2', 'size#1', 'nap#1'];
  expect(await tried({ ...given, expect: { path, outputs: { size: 3 } } })).toMatchObject({ passed: true, path });
  const { problems } = await tried({ ...given, expect: { path: path.toReversed(), outputs: { size: '3', no: 1 } } });
  expect(problems.join('\n')).toMatch(/plan#2 ran out of turn[^]*"size" differs[^]*no output "no"/);
  expect((await tried({ answers: fine })).problems[0]).toMatch(/held, not succeeded[^]*add "plan: approve"/);
  expect((await tried({ answers: fine, expect: { status: 'held' } })).passed).toBe(true);
  expect((await tried({ ...given, decisions: { plan: 'reject' }, expect: { status: 'cancelled' } })).passed).toBe(true);
  const wrongType = await tried({ ...given, decisions: { plan: 'approve', size: { answer: 'x' } } });
  expect(wrongType.problems[0]).toContain('Invalid answer to size#1');
  expect((await tried({ expect: { error: 'RUN-010' } })).passed).toBe(true);
  expect((await tried({ expect: { error: 'RUN-001' } })).problems[0]).toMatch(/not RUN-001.\nRUN-010 at plan#1/);
  expect([await project.runs(), fs.readdirSync(`${env.HEDDLE_HOME}`).filter((name) => name === 'runs')]).toEqual([
    [],
    [],
  ]);
});

test('a gate that was lost fails the test, and a loop that is resumed still ends', async () => {
  const { tried, write } = tested({ w: 'steps: [{name: plan, agent: architect, max_visits: 2}]' });
  expect((await tried({ answers: fine, decisions: { plan: 'approve' } })).problems[0]).toContain('nobody asked');
  const looping = await tried({ answers: { plan: { status: 'loop' } }, decisions: { plan: 'resume' } });
  expect(looping.path).toHaveLength(4);
  write('w', 'steps: [{name: plan, agnet: architect}]');
  expect((await tried({})).diagnostics).toMatchObject([{ code: 'PARSE-002', file: '.heddle/workflows/w.yaml' }]);
});

test('each item takes the list of decisions for itself, and a path need not look inside a step', async () => {
  const { tried } = tested({
    w: 'inputs: [{name: all, type: "string[]"}]\nsteps: [{name: each, for_each: {items: input.all}, workflow: one}]',
    one: 'steps: [{name: plan, agent: architect, human_gate: true}]',
  });
  const given = {
    args: { all: ['a', 'b'] },
    answers: fine,
    decisions: { 'each.plan': [{ reject: 'No.' }, 'approve'] },
  };
  const item = (at) => [`each#1[${at}]`, `each#1[${at}]/plan#1`, `each#1[${at}]/plan#2`];
  for (const [path, passed] of [
    [['each#1', ...item(1), ...item(0)], true],
    [['each#1'], true],
    [['each#1', ...item(0)], false],
    [[], false],
  ]) {
    expect((await tried({ ...given, expect: { path } })).passed).toBe(passed);
  }
  expect((await tried({ args: { all: 1 }, expect: { error: 'RUN-002' } })).passed).toBe(true);
});

test('a broken test file has positions, and stops no other test', async () => {
  const { report, write, project } = tested({ w: 'steps: [{name: a, wait: 0}]' });
  write('.heddle/tests/more/x.yml', '\uFEFFworkflow: w\r\n');
  const { tests, passed } = await report('workflow: w\nexpcet: {}\ndecisions: {a: aprove}');
  expect([passed, ...tests.map((one) => one.passed)]).toEqual([false, true, false]);
  expect(tests[1].diagnostics).toMatchObject([
    { line: 2, column: 1, message: expect.stringContaining('"expect"') },
    { line: 3, column: 16, hint: 'Did you mean "approve"?' },
  ]);
  expect((await report('\nworkflow: thnik')).tests[1].diagnostics).toMatchObject([
    { code: 'COMP-001', line: 2, column: 11 },
  ]);
  expect((await report('workflow: think\nanswers: {plna: {}}')).tests[1].warnings[0]).toContain('Did you mean "plan"?');
  expect((await project.test(['more'])).passed).toBe(true);
  await expect(project.test(['nothing.yaml'])).rejects.toThrow('There is no test nothing.yaml');
});

test('no test sees what an earlier one wrote', async () => {
  const { write, project } = tested({ w: 'steps: [{name: work, agent: dev}]', 'a.txt': 'old' });
  const edit = { tool: 'edit_file', args: { path: 'a.txt', old_string: 'old', new_string: 'new' } };
  for (const [name, calls] of Object.entries({ a: [], b: [edit], c: [], d: [edit] })) {
    write(`.heddle/tests/${name}.yaml`, JSON.stringify({ workflow: 'w', answers: { work: { text: 'Done.', calls } } }));
  }
  expect((await project.test()).tests).toMatchObject(Array(4).fill({ passed: true, warnings: [] }));
});

test('coverage names the routes that no test took', async () => {
  const w = `
steps:
  - name: check
    script: {command: no-such-program}
    conditions: [{on_result: pass, next: extra}, {on_result: fail, next: fix}]
  - {name: fix, agent: dev, max_visits: 2, next: check, conditions: [{on_result: exhausted, next: quit}]}
  - {name: quit, end: {status: failed}}
  - {name: extra, when: 'false', wait: 0}`;
  const { report } = tested({ w, untested: 'steps: [{name: a, wait: 0}]' });
  const missed = async (test) =>
    (await report(test)).coverage.flatMap((one) => one.missed.map(({ step, on = '' }) => `${step}:${on}`));
  expect(await missed({ answers: { ...fine, check: { exit: 1 } } })).toEqual([
    'a:',
    'check:pass',
    'extra:skipped',
    'extra:',
  ]);
  expect(await missed({ answers: { ...fine, check: [{ exit: 1 }, { exit: 0 }] } })).toEqual([
    'a:',
    'fix:exhausted',
    'quit:',
    'extra:',
  ]);
});

test('with no sandbox a command needs an answer, as a hook and an exec input do', async () => {
  const w = `
outputs: [mark]
steps:
  - {name: mark, script: {command: touch, args: [mark.txt], trusted: true}}
  - {name: plan, agent: architect, pre_hook: hook.sh, inputs: {log: {exec: [git, log]}}}`;
  const { tried } = tested({ w, 'hook.sh': '#!/bin/sh\n', '.heddle/config.yaml': 'sandbox: off' });
  expect((await tried({ answers: fine, expect: { error: 'SEC-006', path: ['mark#1'] } })).passed).toBe(true);
  const answers = { ...fine, mark: { stdout: 'ok' }, 'plan.pre_hook': { exit: 0 }, 'plan.log': { stdout: 'Start' } };
  expect((await tried({ answers, expect: { outputs: { mark: 'ok' } } })).problems).toEqual([]);
});

test('a tool that reaches outside is never called', async () => {
  const w = 'outputs: [send]\nsteps: [{name: send, invoke: {tool: notify}}, {name: a, agent: dev, tools: [notify]}]';
  let calls = 0;
  const { tried } = tested({ w }, {}, { notify: { run: () => ++calls } });
  expect((await tried({ expect: { error: 'SEC-006' } })).passed).toBe(true);
  const agent = { calls: [{ tool: 'notify' }] };
  const byStep = await tried({ answers: { send: { value: 7 }, a: agent }, expect: { outputs: { send: 7 } } });
  expect(byStep).toMatchObject({ passed: true, warnings: [expect.stringContaining('never calls notify')] });
  expect(await tried({ answers: { notify: { value: 7 }, a: agent } })).toMatchObject({ passed: true, warnings: [] });
  expect(calls).toBe(0);
});

test.skipIf(!hasSandbox)('a trusted command sees a copy, and has no network, no secret and no way out', async () => {
  let requests = 0;
  const server = createServer((_, response) => response.end(String(++requests)));
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onTestFinished(() => void server.close());
  const p = tested({ '.gitignore': 'node_modules/\n.env\nout/\n' }, { TOKEN: 'secret-value', DATABASE_URL: 'ambient' });
  const script = `cat draft.txt node_modules/dep/name; git log --format=%s; git status --short draft.txt node_modules
    echo "[$TOKEN$DATABASE_URL]"; touch made.txt
    { cat .env ${p.dir}/.env | grep A=1; ls out; touch ${p.dir}/made.txt node_modules/made.txt
      node -e "fetch('http://127.0.0.1:${server.address().port}')"; } 2>/dev/null; true`;
  const step = {
    name: 'deploy',
    script: { command: 'sh', args: ['-c', script], trusted: true, secrets: ['TOKEN', 'UNSET'] },
  };
  p.write('w', JSON.stringify({ outputs: ['deploy'], steps: [step] }));
  const files = { 'draft.txt': 'draft\n', 'node_modules/dep/name': 'dep\n', '.env': 'A=1\n', 'out/old.js': '' };
  for (const [name, text] of Object.entries(files)) p.write(name, text);
  const { problems } = await p.tried({ expect: { outputs: { deploy: 'draft\ndep\nStart\n?? draft.txt\n[]\n' } } });
  expect(problems).toEqual([]);
  expect([requests, p.exists('made.txt'), p.exists('node_modules/made.txt')]).toEqual([0, false, false]);
});
