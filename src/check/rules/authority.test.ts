import { expect, test } from 'vitest';
import { NO_PERMITS } from '../../program/authority.ts';
import { codes, finding, RUN, steps } from '../check.fixture.ts';

const tools = [{ name: 'notify', description: '', input: { type: 'object' }, output: {}, needs: 'tools' }];
const write = (path) => `invoke: {tool: write_file, args: {path: '${path}', content: x}}`;
const EDIT = 'invoke: {tool: edit_file, args: {path: src/a, old_string: x, new_string: y}}';

test.each([
  ['exec: [date]', RUN, []],
  ['exec: [echo]', RUN, ['COMP-002']],
  ['exec: [echo]', `${RUN}, permits: {exec: [date]}`, ['COMP-002']],
  ['exec: true', 'script: {command: date, secrets: [KEY]}', ['COMP-002']],
  ['read: true', 'agent: dev, inputs: {diff: {exec: [git, diff]}}', ['COMP-002']],
  ['read: true', 'agent: dev, pre_hook: setup.sh', ['COMP-002']],
  ['read: true', 'agent: dev, tools: [notify, write_file]', []],
  ['read: true', 'invoke: {tool: notify}', ['COMP-002']],
  ["tools: ['not*']", 'invoke: {tool: notify}', []],
  ['write: [src/**]', write('src/a'), []],
  ['write: [src/**]', write('docs/a'), ['COMP-002']],
  ['write: [src/**]', write('{{ task }}'), []],
  ['read: true', write('{{ task }}'), ['COMP-002']],
  ['write: [src/**]', EDIT, ['COMP-002']],
  ['write: [src/**], read: [src/**]', EDIT, []],
  ["write: ['*.md']", 'agent: dev', []],
  ["write: ['*.md'], exec: [git]", 'agent: dev', ['SEC-006']],
  ["write: ['*.md'], exec: [date]", RUN, ['SEC-006']],
])('under {%s}, a step with %s', async (permits, keys, expected) => {
  expect(await codes(`permits: {${permits}}\n${steps(`name: a, ${keys}`)}`, { tools })).toEqual(expected);
});

test('a need is carried up through calls, and the hint is a line that allows it', async () => {
  const files = (line) => ({
    w: `${line}\n${steps('name: c, workflow: middle')}`,
    middle: steps('name: c, workflow: leaf'),
    leaf: steps(`name: a, ${RUN}`),
  });
  const { code, file, hint } = await finding(files('permits: {exec: [echo], read: [src]}'));
  expect([code, file]).toEqual(['COMP-002', 'w.yaml']);
  expect(await codes(files(hint.slice(hint.indexOf('permits:'))))).toEqual([]);
});

test.each(['permits: {net: [example.com]}', 'allow: {net: [example.com]}', 'allow: {env: [HOME_DIR]}'])(
  "a callee's %s is a need",
  async (block) => {
    const leaf = `${block}\n${steps('name: a, agent: review')}`;
    expect(await codes({ w: steps('name: c, workflow: leaf'), leaf })).toEqual([]);
    expect(await codes({ w: steps('name: c, workflow: leaf, permits: {read: true}'), leaf })).toEqual(['COMP-002']);
  },
);

test('a remote workflow has only what its call declares', async () => {
  const remote = { far: steps('name: c, workflow: far2'), far2: steps(`name: a, ${RUN}`) };
  expect(await codes({ w: `permits: {exec: true}\n${steps('name: c, workflow: far')}`, ...remote })).toEqual([
    'COMP-002',
  ]);
  expect(await codes({ w: steps('name: c, workflow: far, permits: {exec: [date]}'), ...remote })).toEqual([]);
});

test("the config's ceiling is reported once, where the need is", async () => {
  const files = { w: steps('name: c, workflow: leaf'), leaf: steps(`name: a, ${RUN}`) };
  expect(await finding(files, { settings: { permits: NO_PERMITS } })).toMatchObject({
    code: 'COMP-002',
    file: 'leaf.yaml',
  });
});

const script = ([command, ...args], more) => ({ w: { steps: [{ name: 'a', script: { command, args, ...more } }] } });
const argv = (line) => line.replaceAll('X', '{{task}}').split(' ');

test.each([
  'X',
  'sh -c X',
  '/bin/bash -lc echo_X',
  'bash -o pipefail -c X',
  'sh -c -- X',
  'sh -c -e X',
  'zsh -ec X',
  'node -e X',
  'node --eval=X',
  'node -r x -p X',
  'python3.12 -c X',
  'python -W ignore -Ic X',
  'python -cX',
  'perl -ne X',
  'ruby -e a -e X',
  'php -r X',
  'deno eval X',
  'awk X file',
  'pwsh -Command echo X',
  'cmd.exe /c echo X',
  'env A=1 sh -c X',
  'timeout 5 bash -c X',
  'uv run python -c X',
  'npx -c X',
])('a reference in `%s` is code', async (line) => {
  expect(await codes(script(argv(line)))).toEqual(['SEC-005']);
});

test.each([
  'echo X',
  'sh -c cat _ X',
  'sh build.sh -c X',
  'node -e code X',
  'node app.js -e X',
  'python app.py -c X',
  'python -m pytest -c X',
  'python -c code -c X',
  'grep node -e X',
  'awk -v name=X 1',
  'awk -f a.awk X',
  'git -c X log',
])('a reference in `%s` is data', async (line) => {
  expect(await codes(script(argv(line)))).toEqual([]);
});

test('stdin is code only where no other program is given', async () => {
  const stdin = '{{ task }}';
  for (const line of ['sh', 'bash -s a', 'python -'])
    expect(await codes(script(argv(line), { stdin }))).toEqual(['SEC-005']);
  for (const line of ['sh -c cat', 'node a.js', 'python -m json.tool', 'cat'])
    expect(await codes(script(argv(line), { stdin }))).toEqual([]);
});

test.each([
  "agent: dev, inputs: {x: {exec: [sh, -c, '{{ task }}']}}",
  "agent: dev, inputs: {x: {exec: ['{{ task }}']}}",
  "invoke: {tool: shell, args: {command: 'echo {{ task }}'}}",
  "workflow: leaf, args: {probe: [sh, -c, '{{ task }}']}",
])('a value cannot become code in %s', async (keys) => {
  const leaf = `inputs: [{name: probe, kind: exec}]\n${steps('name: a, agent: dev, inputs: [input.probe]')}`;
  expect(await codes({ w: steps(`name: a, ${keys}`), leaf })).toEqual(['SEC-005']);
});

test('a nested run is noticed where a call would do', async () => {
  for (const words of [argv('heddle run lint'), argv('wf lint'), ['sh', '-c', 'cd a && npx heddle run lint']]) {
    expect(await finding(script(words))).toMatchObject({
      code: 'FLOW-007',
      severity: 'warning',
      hint: expect.stringContaining('workflow: lint'),
    });
  }
  for (const line of ['heddle run X', 'heddle check', 'echo heddle run lint'])
    expect(await codes(script(argv(line)))).toEqual([]);
});
