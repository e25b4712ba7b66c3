import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { floods, fuzzing, soup } from '../../test/fuzz.fixture.ts';
import { plainWords } from './shell.ts';

const SIGNS = ['a', 'b=', ' ', ' ', "'", '"', '\\', "'x y'", '"x\\"y"', '\\ ', '$', ';', '#', '~', '*', '[', '{a,b}'];

test('a line that is taken as plain has the words that a shell finds in it', () => {
  const lines = fc.sample(soup(SIGNS), fuzzing(3000)).filter((line) => !/[\0\ud83d]/u.test(line) && plainWords(line));
  // The function only prints its words, and `set -f` keeps this folder's files out of them.
  const input = `set -f; say() { printf '%s\\0' "$@" END; }\n${lines.map((line) => `say ${line}\n`).join('')}`;
  const said = execFileSync('sh', { input, encoding: 'utf8', env: { PATH: process.env.PATH, HOME: '/home' } });
  const found = said.split('END\0').map((words) => words.split('\0').slice(0, -1));
  expect(lines.length).toBeGreaterThan(100);
  expect(lines.filter((line, at) => JSON.stringify(plainWords(line)) !== JSON.stringify(found[at]))).toEqual([]);
});

test('a long line that is not plain is refused', () => {
  for (const line of floods(['', '"', "'"], ['a', ' ', '\\\\', '"" '], 100_000)) {
    expect(plainWords(`${line};`)).toBeUndefined();
  }
});
