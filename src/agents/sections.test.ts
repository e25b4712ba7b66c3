import { expect, test } from 'vitest';
import { field } from './agent.fixture.ts';
import { checkSections, parseSections, renderSections } from './sections.ts';

const matrix = field('matrix', { type: 'table', columns: ['case', 'result'] });
const check = (declared, given) => checkSections(declared, new Map(Object.entries(given)));

test('only a section with both its markers counts, and the later of two', () => {
  const text =
    '<!-- section:a -->1<!-- /section:a --><!--section:b-->2<!--section:a-->3<!--/section:a--><!--/section:b-->';
  expect([...parseSections(text)]).toEqual([['a', '3']]);
});

test('an unknown, empty or malformed section is a fault, and a comment is made inert', () => {
  const given = { a: ' \r\n', b: 'x <!-- y', c: 'z', matrix: 'Prose.' };
  const { fields, faults } = check([field('a'), field('b'), matrix], given);
  expect(fields).toEqual({ b: 'x &lt;!-- y', matrix: 'Prose.' });
  expect(faults.join('\n')).toMatch(/"a" is missing.*\n.*"b" holds.*\n.*"matrix" is not a table.*\n.*no section "c"/);
});

test('an absent optional section leaves no heading, whatever its name', () => {
  const declared = [field('constructor', { required: false }), field('plan', { collapsed: true })];
  const { fields, faults } = check(declared, { plan: 'One.\r\nTwo.' });
  expect(faults).toEqual([]);
  expect(renderSections(declared, fields)).toBe(
    '## Plan\n\n<details>\n<summary>Plan</summary>\n\nOne.\nTwo.\n\n</details>',
  );
});

test('a table gets its header once', () => {
  const table = '| case | result |\n| --- | --- |\n| a\\|b | ok |';
  for (const body of [table, '| a\\|b | ok |']) {
    expect(renderSections([matrix], { matrix: body })).toBe(`## Matrix\n\n${table}`);
  }
});
