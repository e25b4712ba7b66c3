import { expect, test } from 'vitest';
import { annotation } from './annotation.ts';

test('an annotation is one line, with its path from the top of the checkout', () => {
  const finding = { code: 'FLOW-001', severity: 'error', line: 3, column: 7, file: '.heddle/a,b.yaml' };
  expect(annotation({ ...finding, message: '100%\n::stop-commands::x', hint: 'Fix it.' }, '/usr/app', '/usr')).toEqual([
    '::error file=app/.heddle/a%2Cb.yaml,line=3,col=7,title=FLOW-001::100%25%0A::stop-commands::x%0AFix it.',
  ]);
});
