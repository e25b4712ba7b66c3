import { expect, test } from 'vitest';
import { commandIn } from './commands.ts';

test.each([
  ['/heddle approve gate', { kind: 'approve' }],
  ['\uFEFF/heddle approve gate  \r\nThanks!', { kind: 'approve' }],
  ['> A quotation.\n\n/heddle approve gate --at a#1[0]/b#2', { kind: 'approve', at: 'a#1[0]/b#2' }],
  ['/heddle reject gate --feedback "Too large"', { kind: 'reject', feedback: 'Too large' }],
  [
    '/heddle reject gate --at=a#1 --feedback\r\n`é`\r\n\r\n  --at b',
    { kind: 'reject', at: 'a#1', feedback: '`é`\n\n  --at b' },
  ],
  ['/heddle resume --budget 5', { kind: 'resume', budget: '5' }],
  ['/heddle answer two words --at "w#1/a b#1"', { kind: 'answer', value: 'two words', at: 'w#1/a b#1' }],
  ['/heddle run workflow --name think --step a.b', { kind: 'run', name: 'think', step: 'a.b' }],
  ['/heddle fix --args {\n"depth": 2}', { kind: 'run', name: 'fix', args: '{\n"depth": 2}' }],
  ['/heddle think about a cache --step plan', { kind: 'run', name: 'think', step: 'plan' }],
  ['@@dev\n/heddle cancel\n/heddle status', { kind: 'cancel' }],
  ['Please, @@Architect, and `@@dev`.', { kind: 'mention', agents: ['architect'], leads: false }],
])('%j is a command', (text, command) => {
  expect(commandIn(text)).toEqual(command);
});

test.each([
  '/heddle',
  '/heddle approve',
  '/heddle approve gate if the tests pass',
  '/heddle approve gate --at a#1 --at b#1',
  '/heddle reject gate --feedback',
  '/heddle run workflow --step a',
  '/heddle cancel that thought',
  '/heddle answer',
])('%j is answered with how to write it', (text) => {
  expect(commandIn(text)).toMatchObject({ kind: 'malformed', problem: expect.stringContaining('/heddle') });
});

test.each([
  '> X',
  '> A quotation that goes on\nX',
  '```\nX\n```',
  '````\n```\nX\n````',
  '~~~\nX',
  '`code\nX`',
  '    X',
  '<!--\nX\n-->',
  '<blockquote>\n\nX\n\n</blockquote>',
  '<pre>\n\nX',
])('nothing counts in %j', (text) => {
  for (const command of ['/heddle approve gate', '@@dev'])
    expect(commandIn(text.replace('X', command))).toBeUndefined();
});

test.each(['Do not /heddle approve gate', '- /heddle cancel', '/heddles', '@@ -1,2 +1,2 @@', 'a@@dev'])(
  '%j is only text',
  (text) => {
    expect(commandIn(text)).toBeUndefined();
  },
);
