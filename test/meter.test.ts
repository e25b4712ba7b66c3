import { expect, test } from 'vitest';
import { metered } from '../scripts/build/meter.js';

const section = (id, ...bytes) => [id, bytes.length, ...bytes];

/** A module with the imports `a.clock` and `a.memory`, whose export `run` takes a number and has this code. */
function moduleWith(code) {
  const name = (text) => [text.length, ...Buffer.from(text)];
  return Buffer.from([
    ...Buffer.from('\0asm\x01\0\0\0'),
    ...section(1, 2, 0x60, 0, 1, 0x7c, 0x60, 1, 0x7f, 0),
    ...section(2, 2, ...name('a'), ...name('clock'), 0, 0, ...name('a'), ...name('memory'), 2, 0, 1),
    ...section(3, 1, 1),
    ...section(6, 0),
    ...section(7, 1, ...name('run'), 0, 1),
    ...section(10, 1, code.length + 2, 0, ...code, 0x0b),
  ]);
}

function readingsOf(code, argument) {
  let readings = 0;
  const a = { clock: () => ++readings, memory: new WebAssembly.Memory({ initial: 16 }) };
  new WebAssembly.Instance(new WebAssembly.Module(metered(moduleWith(code))), { a }).exports.run(argument);
  return readings;
}

const ARGUMENT = [0x20, 0];
const ONE_LESS = [...ARGUMENT, 0x41, 1, 0x6b];
const rounds = (...body) => [0x03, 0x40, ...body, ...ONE_LESS, 0x22, 0, 0x0d, 0, 0x0b];
const MEGABYTE = [0x41, 0x80, 0x80, 0xc0, 0];

test.each([
  ['a loop', rounds(), 10_000_000],
  ['recursion with no loop', [...ARGUMENT, 0x04, 0x40, ...ONE_LESS, 0x10, 1, ...ONE_LESS, 0x10, 1, 0x0b], 23],
  ['a few long copies', rounds(0x41, 0, 0x41, 0, ...MEGABYTE, 0xfc, 10, 0, 0), 200],
  ['a few long fills', rounds(0x41, 0, 0x41, 0, ...MEGABYTE, 0xfc, 11, 0), 200],
])('metered WebAssembly reads the clock in %s, now and then', (_, code, argument) => {
  const readings = readingsOf(code, argument);
  expect(readings).toBeGreaterThanOrEqual(10);
  expect(readings).toBeLessThan(20);
});

test('an instruction that is not known fails the build', () => {
  expect(() => metered(moduleWith([...ARGUMENT, 0x12, 1]))).toThrow('cannot be metered');
});
