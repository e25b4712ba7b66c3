import { expect, test } from 'vitest';
import { junitXml } from './junit.ts';

test('a JUnit report counts its failures, and keeps any text as text', () => {
  const result = { workflow: 'w', diagnostics: [], duration_ms: 1500 };
  const xml = junitXml({
    tests: [
      { ...result, file: 'a.yaml', passed: true, problems: [] },
      { ...result, file: '"b".yaml', passed: false, problems: ['</failure> & \x00\x1b[31m\ud800 😀\nmore'] },
    ],
  });
  expect(xml).toContain('tests="2" failures="1" errors="0" time="3.000"');
  expect(xml).toContain('name="&#34;b&#34;.yaml"');
  expect(xml).toContain('message="&#60;/failure&#62; &#38; \ufffd 😀">');
});
