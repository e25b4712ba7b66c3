import fc from 'fast-check';
import { expect, test } from 'vitest';
import { floods, fuzzing, soup } from '../../test/fuzz.fixture.ts';
import { splitFrontMatter } from './front-matter.ts';
import { reference, splitTemplate } from './templates.ts';

const SIGNS = ['{{', '}}', '{{ a }}', '{{a.b}}', '{', '$', '\\', 'a', '.', 'inputs.x', ' '];
const scalar = (text) => ({ kind: 'scalar', at: 0, end: text.length, text, value: text });
const readingOf = (text) => ({ text, mentions: [], findings: [] });
const split = (text) => splitTemplate(scalar(text), 'prompt', readingOf(text));
const bare = (text) => text.replace(/[\s\\]/g, '');

test('a template loses nothing of its text, and each reference points at its braces', () => {
  const property = fc.property(soup(SIGNS), (text) => {
    const reading = readingOf(text);
    const parts = splitTemplate(scalar(text), 'prompt', reading);
    expect(bare(parts.map((part) => (Array.isArray(part) ? `{{${part.join('.')}}}` : part)).join(''))).toBe(bare(text));
    for (const { at } of reading.mentions) expect(text.slice(at, at + 2)).toBe('{{');
  });
  fc.assert(property, fuzzing(500));
});

test('a reference is the same alone as between braces, or is refused in both', () => {
  const property = fc.property(soup(['a', 'b-1', '.', '.a']), (written) => {
    const text = written.trim();
    const alone = reference('prompt', 'A hint.')(scalar(text), 'It', readingOf(text));
    expect(split(`{{ ${text} }}`)).toEqual([alone ?? `{{ ${text} }}`]);
  });
  fc.assert(property, fuzzing(500));
});

test('the body of a role or a skill is always the end of its file', () => {
  const property = fc.property(soup(['---\n', '---', 'a: b', ': ', '[', '\n', '&a ', '*a']), (text) => {
    expect(text.replaceAll('\r\n', '\n').endsWith(splitFrontMatter(`---\n${text}`).body.replace(/^---\n/, ''))).toBe(
      true,
    );
  });
  fc.assert(property, fuzzing(500));
});

test('what opens and never closes is plain text, however long', () => {
  for (const text of floods(['', '{{', '{{ a'], ['{', '{{ ', '{{ a.', ' ', 'a', '.a', '$'])) {
    expect(split(text)[0] === text).toBe(true);
  }
  for (const text of floods(['---\n', '---'], ['\n', ' ', '--- x\n'])) expect(splitFrontMatter(text).data).toEqual({});
});
