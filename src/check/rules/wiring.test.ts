import { expect, test } from 'vitest';
import { codes, finding, on, RUN, steps } from '../check.fixture.ts';

const SCORE = 'returns: {type: object, properties: {score: {type: integer}}, required: [score]}';
const FORK = [
  `name: a, agent: review, ${on({ left: 'b', right: 'c' })}`,
  `name: b, ${RUN}, next: d`,
  `name: c, ${RUN}`,
];
const use = (keys) => `name: d, agent: review, ${keys}`;

test.each([
  ['an unknown step', steps(use('inputs: [ghost]')), ['WIRE-003']],
  ['an unknown step in a prompt', steps(use("prompt: '{{ ghost }}'")), ['WIRE-004w']],
  ['an unknown input', steps(use('inputs: [input.ghost]')), ['WIRE-003']],
  ['an unknown field', steps(`name: a, agent: review, ${SCORE}`, use('inputs: [a.scroe]')), ['WIRE-003']],
  ['a field of a report', steps('name: a, agent: review', use('inputs: [a.score]')), ['WIRE-003']],
  [
    'a section',
    steps('name: a, agent: review, output: {fields: [{name: plan}]}', use('inputs: [a.plan, run.dir, task]')),
    [],
  ],
  ["a step's own input in its prompt", steps(use("inputs: {goal: task}, prompt: '{{ goal }}'")), []],
  [
    'an item outside its step',
    `inputs: [{name: l, type: 'string[]'}]\n${steps("name: a, agent: review, for_each: {items: input.l}, prompt: '{{ item }}'", use('inputs: [item]'))}`,
    ['WIRE-003'],
  ],
  ['items that are no list', steps(use('for_each: {items: task}')), ['COMP-004']],
  [
    'a name bound twice',
    steps(`name: a, agent: review, ${SCORE}`, `name: b, agent: review, ${SCORE}`, use('inputs: [a.score, b.score]')),
    ['WIRE-001'],
  ],
  ['an input declared twice', `inputs: [{name: x}, {name: x}]\n${steps(use('inputs: [input.x]'))}`, ['WIRE-001']],
  ['an unused input', `inputs: [{name: x}]\n${steps(use('prompt: Look'))}`, ['WIRE-005w']],
  [
    'an unknown role, skill and tool',
    steps('name: a, agent: ghost, skill: [ghost], tools: [ghost]'),
    ['WIRE-006', 'WIRE-006', 'WIRE-006'],
  ],
  ["a command's conversation", steps(`name: a, ${RUN}`, use('continue: a')), ['WIRE-003']],
  ['a value from one branch', steps(...FORK, use('inputs: [b]')), ['WIRE-007w']],
  ['an optional value from one branch', steps(...FORK, use('inputs: {b: {ref: b, required: false}}')), []],
  ['a value from either branch', steps(...FORK, use('inputs: {last: {ref: [b, c]}}')), []],
  ['an output from one branch', `outputs: [b]\n${steps(...FORK, use('prompt: Look'))}`, ['WIRE-007w']],
  [
    'a value from later in a loop',
    steps('name: a, agent: dev, inputs: [d]', use(on({ approved: null, rejected: 'a' }))),
    ['WIRE-007w'],
  ],
  ["a failed command's output", steps(`name: a, ${RUN}, ${on({ pass: null, fail: 'd' })}`, use('inputs: [a]')), []],
  [
    "a broken step's value",
    steps(`name: a, agent: dev, next: null, ${on({ fail: 'd' })}`, use('inputs: [a]')),
    ['WIRE-007w'],
  ],
  [
    'a field of a skipped step',
    steps(`name: a, agent: review, when: 1 < 2, ${SCORE}`, use('inputs: [a, a.score]')),
    ['WIRE-007w'],
  ],
  [
    'the last review of an exhausted loop',
    steps(
      `name: a, agent: dev, next: b, ${on({ exhausted: 'd' })}`,
      `name: b, agent: review, ${on({ approved: null, rejected: 'a' })}`,
      use('inputs: [a, b]'),
    ),
    [],
  ],
  [
    'an optional input in an argument',
    `inputs: [{name: x, required: false}]\n${steps("name: a, script: {command: echo, args: ['{{ input.x }}']}")}`,
    ['WIRE-007w'],
  ],
  ['an expression that does not parse', steps('name: a, decide: 1 +'), ['PARSE-002']],
  ['an expression with an unbound name', steps('name: a, decide: n + 1'), ['WIRE-003']],
  ['an expression whose types clash', steps('name: a, inputs: [task], decide: task + 1'), ['COMP-004']],
  ['a when that is no test', steps(use('inputs: [task], when: task')), ['COMP-004']],
  [
    'an expression that counts its own visits',
    steps(`name: a, inputs: {n: {ref: a, required: false}}, decide: 'n == null ? 1 : n + 1'`),
    [],
  ],
])('%s', async (_, text, expected) => {
  expect(await codes(text)).toEqual(expected);
});

test('a branch is read through its parallel step', async () => {
  const { hint } = await finding(steps(`name: checks, parallel: [{name: lint, ${RUN}}]`, use('inputs: [lint]')));
  expect(hint).toContain('checks.lint');
});
