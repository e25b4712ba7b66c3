import fc from 'fast-check';
import { expect, test } from 'vitest';
import { floods, fuzzing, soup } from '../../test/fuzz.fixture.ts';
import { checkSections, parseSections, renderSections } from './sections.ts';

const FIELDS = [
  { name: 'a', heading: 'A', required: true, title: true },
  { name: 'b', heading: 'B', type: 'table', columns: ['x', 'y'] },
  { name: '__proto__', heading: 'C', collapsed: true },
];
const [open, close] = ['', '/'].map((slash) => (name) => `<!-- ${slash}section:${name} -->`);
const MARKERS = ['a', 'b', '__proto__', 'other'].flatMap((name) => [open(name), close(name)]);
const SIGNS = ['<!--', '-->', '<!', '--', 'section:a', '|', '\\|', '| x | y |', '#', 'word'];

const reportOf = (text) => renderSections(FIELDS, checkSections(FIELDS, parseSections(text)).fields);

test('whatever a model writes, its report has no marker and no comment left', () => {
  const property = fc.property(soup([...MARKERS, ...SIGNS]), soup(SIGNS), (around, body) => {
    expect(reportOf(around + open('b') + body + close('b') + around)).not.toContain('<!--');
  });
  fc.assert(property, fuzzing(500));
});

test('a whole section is found, whatever stands before it', () => {
  const property = fc.property(soup([...MARKERS, ...SIGNS]), soup(['word', '|', '-->']), (before, body) => {
    expect(parseSections(before + open('a') + body + close('a')).get('a')).toBe(body);
  });
  fc.assert(property, fuzzing(500));
});

test('a flood of signs is read through', () => {
  for (const body of floods(['', '<!--', '<!-- section:', 'x|y\n-'], ['<!-- ', ' ', 'a', '|', '\\', '-'])) {
    expect(reportOf(open('b') + body + 'x' + close('b'))).toMatch(/^## B/);
  }
});
