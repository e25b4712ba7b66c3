import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { load } from 'js-yaml';
import { expect, test } from 'vitest';
import { validate } from '../schema/validate.ts';
import { STEP_KEYS } from './step-keys.ts';
import { parseWorkflow } from './workflow.ts';

const parse = (text) => parseWorkflow({ file: 'w.yaml', text });
const STEPS = 'steps: [{name: a, wait: 1}]';
const cases = load(readFileSync(new URL('fixtures/steps.yaml', import.meta.url), 'utf8'));

test.each(Object.entries(cases))('%s', (_, { step, is, lacks = [] }) => {
  const { syntax, diagnostics } = parse(`steps:\n- ${step.replaceAll('\n', '\n  ')}`);
  expect(diagnostics).toHaveLength(is.damaged ? 1 : 0);
  expect(syntax.steps[0]).toMatchObject(is);
  for (const key of lacks) expect(syntax.steps[0]).not.toHaveProperty(key);
});

test('types and max_visits hold wherever they stand in the file', () => {
  const { syntax } = parse(`
    steps: [{name: a, agent: dev, returns: "Score[]"}, {name: b, wait: 1, max_visits: 7}]
    types: {Score: Whole, Whole: integer}
    max_visits: 3`);
  expect(syntax.steps).toMatchObject([
    { maxVisits: 3, returns: { type: 'array', items: { type: 'integer' } } },
    { maxVisits: 7 },
  ]);
});

test('a list of inputs and an input schema say the same', () => {
  const listed = parse(`inputs: [{name: who, description: Whom}, {name: n, type: integer, default: 2}]\n${STEPS}`);
  const stated = parse(`input: {schema: {type: object, required: [who, n], properties: {
    who: {type: string, description: Whom}, n: {type: integer, default: 2}}}}\n${STEPS}`);
  for (const { syntax } of [listed, stated]) {
    expect(syntax.inputs).toMatchObject([
      { name: 'who', kind: 'str', schema: { type: 'string' }, required: true, description: 'Whom' },
      { name: 'n', schema: { type: 'integer' }, required: false, default: 2 },
    ]);
  }
});

test("an exec input's default is a command, as written", () => {
  const { syntax } = parse(`inputs: [{name: nap, kind: exec, default: [sleep, 1.50]}]\n${STEPS}`);
  expect(syntax.inputs[0]).toMatchObject({ kind: 'exec', default: ['sleep', '1.50'], schema: { type: 'array' } });
});

test.each([
  [STEPS, []],
  [`max_visits: 0\n${STEPS}`, ['anywhere']],
  [`inputs: [{type: string}]\n${STEPS}`, ['inputs', 'anywhere']],
  [`outputs: {a: 1}\n${STEPS}`, ['outputs', 'anywhere']],
  [`inptus: []\n${STEPS}`, ['inputs', 'outputs', 'anywhere']],
  ['steps: [{name: a, wait: 1}, {wait: 1}]', ['steps', 'anywhere']],
])('says which lists may lack an entry: %j', (text, parts) => {
  const { damaged } = parse(text).syntax;
  expect(Object.keys(damaged).filter((part) => damaged[part])).toEqual(parts);
});

test('each reference is placed where it is written, past escapes and folding', () => {
  const text = `steps:
  - name: a
    agent: dev
    prompt: >
      One {{ first }},
      \\{{ none }} and {{
      second }}.
    pre_hook: {path: x.sh, args: ["\\t\\"{{third}}"]}`;
  const [step] = parse(text).syntax.steps;
  expect(step.mentions.map(({ at }) => /^\{\{\s*(\w+)/.exec(text.slice(at))?.[1])).toEqual([
    'first',
    'second',
    'third',
  ]);
  expect(step.mentions[0].reference).toBe(step.prompt[1]);
});

test('a Windows file has the same text as a clean one', () => {
  const text = 'steps:\n  - name: a\n    ask: |\n      Café\n      ouvert ?\n';
  const [step] = parse(`\uFEFF${text.replaceAll('\n', '\r\n')}`).syntax.steps;
  expect(step.question).toEqual(['Café\nouvert ?\n']);
});

test('10,000 steps are read, and 10,000 faults are all reported', () => {
  const steps = (key) =>
    `steps:\n${Array.from({ length: 10_000 }, (_, n) => `- {name: s${n}, ${key}: dev}\n`).join('')}`;
  expect(parse(steps('agent')).syntax.steps).toHaveLength(10_000);
  expect(parse(steps('agnet')).diagnostics.map(({ line }) => line)).toEqual(
    Array.from({ length: 10_000 }, (_, n) => n + 2),
  );
});

test('whatever a step holds, it gives plain data, and is damaged only with a diagnostic', () => {
  const inner = [
    'command',
    'items',
    'exec',
    'ref',
    'workflow',
    'tool',
    'args',
    'fields',
    'name',
    'status',
    'path',
    'type',
  ];
  const key = fc.constantFrom(...Object.keys(STEP_KEYS), 'parallel', '__proto__', 'toString');
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, true, 0, 1, -1, '', 'a', 'a.b', '{{ a }}', 'string'),
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom(...inner), tie('value'), { maxKeys: 3 }),
    ),
  }));
  const property = fc.property(fc.dictionary(key, value, { maxKeys: 4 }), (keys) => {
    const { syntax, diagnostics } = parse(JSON.stringify({ steps: [{ name: 'a', ...keys }] }));
    expect(syntax.damaged.anywhere).toBe(diagnostics.length > 0);
    if (diagnostics.length > 0) return;
    expect(syntax.steps[0].kind).not.toBe('broken');
    expect(JSON.parse(JSON.stringify(syntax))).toStrictEqual(syntax);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test('the report on a file of junk is bounded', () => {
  expect(parse(`steps: [${'1, '.repeat(20_000)}]`).diagnostics).toHaveLength(10_000);
});

test('an input of a recursive type has a schema that stands alone', () => {
  const { syntax } = parse(`types: {Tree: "Tree[]"}\ninput: {schema: {properties: {tree: Tree}}}\n${STEPS}`);
  const { schema } = syntax.inputs[0];
  expect([validate(schema, [[[]]]).length, validate(schema, [[1]]).length]).toEqual([0, 1]);
});

test('a key is the same bare, quoted, tagged or as an alias', () => {
  const { syntax, diagnostics } = parse('steps: [{&key name: a, "wait": 1}, {*key : b, !!str wait: 2}]');
  expect(diagnostics).toEqual([]);
  expect(syntax.steps).toMatchObject([
    { name: 'a', seconds: 1 },
    { name: 'b', seconds: 2 },
  ]);
});
