import { expect, test } from 'vitest';
import { statusResult } from './results.ts';

test("the command for a hold has what it needs, and a model's label stays one word in it", () => {
  const holds = [
    { kind: 'merge', address: "w#1/it's $(x)#1" },
    { kind: 'budget', address: '' },
  ];
  const { structuredContent } = statusResult({ run: 'ab', status: 'held', holds });
  expect(structuredContent.holds.map((hold) => hold.command_for_the_user)).toEqual([
    String.raw`heddle approve ab --at 'w#1/it'\''s $(x)#1'`,
    'heddle resume ab --budget TOTAL',
  ]);
});
