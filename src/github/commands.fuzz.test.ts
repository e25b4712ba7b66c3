import fc from 'fast-check';
import { expect, test } from 'vitest';
import { floods, fuzzing, soup } from '../../test/fuzz.fixture.ts';
import { fenced, inert, ownWords } from '../tools/github/markdown.ts';
import { commandIn, mayCommand } from './commands.ts';

const WORDS = [
  '/heddle ',
  '\n/heddle approve gate',
  'answer ',
  'run',
  ' --at ',
  ' --feedback ',
  ' --name=',
  '"',
  '@@dev',
];
const MARKDOWN = [
  '> ',
  '`',
  '```',
  '~~~',
  '- ',
  '    ',
  '<pre>',
  '</pre>',
  '<!--',
  '-->',
  '\n',
  '\n\n',
  '\\',
  '[',
  ']',
];
const comment = soup([...WORDS, ...MARKDOWN]);

test('any comment is read, the same with any line ends, and each character keeps its place', () => {
  const property = fc.property(comment, (text) => {
    const command = commandIn(text);
    expect(commandIn(text.replace(/\r?\n/g, '\r\n'))).toEqual(command);
    expect(command === undefined || mayCommand(text)).toBe(true);
    expect(ownWords(text)).toHaveLength(text.length);
  });
  fc.assert(property, fuzzing(150));
});

test('nothing that is quoted or fenced is a command', () => {
  const property = fc.property(comment, (text) => {
    const quoted = `> ${text.replaceAll('\n', '\n> ')}`;
    expect([commandIn(quoted), commandIn(fenced(text))]).toEqual([undefined, undefined]);
  });
  fc.assert(property, fuzzing(150));
});

test('thousands of quotations inside each other hide no command below them, and no mention', () => {
  const nested = '>'.repeat(4000);
  expect(commandIn(`${nested} @@dev\n\n/heddle cancel`)).toEqual({ kind: 'cancel' });
  expect(inert(`${nested} @someone`)).toContain('@\u200bsomeone');
});

test('a command as long as a comment may be is read through', () => {
  for (const text of floods(['/heddle approve gate x', '/heddle name --x'], [' ', ' a', ' --a="'], 65_000)) {
    expect(commandIn(text).kind).toBe('malformed');
  }
});
