import { expect, test } from 'vitest';
import { parseBudget } from '../program/budget-text.ts';
import { insist, parse } from './arguments.ts';
import { parseDays } from './flag-values.ts';
import { inputsFrom, runFlags } from './inputs.ts';

const input = (name, schema, kind = 'str') => ({ name, kind, schema, required: false });
const INPUTS = [
  input('who', { type: 'string' }),
  input('max_depth', { type: 'integer' }),
  input('loud', { type: 'boolean' }),
  input('port', { type: 'array', items: { type: 'integer' } }),
  input('probe', { type: 'array', items: { type: 'string' } }, 'exec'),
  input('model', { type: 'string' }),
];

function read(...argv) {
  const known = runFlags(INPUTS);
  const line = parse(argv, known);
  insist(line, known, 'wf w', '[TASK]');
  return { task: line.words[0], ...inputsFrom(line.flags, INPUTS) };
}

test.each([
  [['--who', '007'], { who: '007' }],
  [['--who', ''], { who: '' }],
  [['--who', '--not a flag\n$(id)'], { who: '--not a flag\n$(id)' }],
  [['--who=a=b'], { who: 'a=b' }],
  [['--who', '-x'], { who: '-x' }],
  [['--max_depth', '-3'], { max_depth: -3 }],
  [['--max-depth=2'], { max_depth: 2 }],
  [['--loud', 'false'], { loud: true, task: 'false' }],
  [['--loud=false'], { loud: false }],
  [['--port', '1', '--port', '2'], { port: [1, 2] }],
  [['--probe', '["git", "log"]'], { probe: ['git', 'log'] }],
  [['--args', '{"who": "a", "model": "m"}', '--who', 'b', '--model', 'x/y'], { who: 'b', model: 'm' }],
  [['- a list item'], { task: '- a list item' }],
  [['--', '--who'], { task: '--who' }],
])('%j gives %j', (argv, expected) => expect(read(...argv)).toEqual(expected));

test.each([
  [['--woh', 'a'], /no flag --woh.*"--who"/],
  [['--constructor'], /no flag --constructor/],
  [['--who'], /--who needs a value/],
  [['--who', '--json'], /--who needs a value/],
  [['--who', 'a', '--who', 'b'], /twice/],
  [['--loud=False'], /--loud=false/],
  [['--probe', 'npm test'], /JSON list/],
  [['--args', '{'], /not JSON/],
  [['--args', '[]'], /an object/],
  [['--args', '@absent.json'], /absent.json cannot be read/],
  [['fix', 'it'], /Put quotes/],
])('%j is refused', (argv, message) => expect(() => read(...argv)).toThrow(message));

test('a budget is dollars, or named limits', () => {
  expect(parseBudget(['0.5', 'tokens=2e6,minutes=30'])).toEqual({ usd: 0.5, tokens: 2_000_000, minutes: 30 });
  for (const text of ['', '-1', 'lots', 'cents=3', '1,000']) expect(() => parseBudget([text])).toThrow(/no budget/);
});

test('an age is days, unless it has a unit', () => {
  expect(['7', '7d', '12h', '0'].map(parseDays)).toEqual([7, 7, 0.5, 0]);
  expect(() => parseDays('-1')).toThrow(/no age/);
});
