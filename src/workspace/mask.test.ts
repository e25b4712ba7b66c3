import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULT_SETTINGS } from '../program/settings.ts';
import { Capture } from './commands/capture.ts';
import { maskerOf } from './mask.ts';
import { secretsOf } from './secrets.ts';

const textOf = (minLength, maxLength) => fc.string({ unit: fc.constantFrom('a', 'b', '.', 'é'), minLength, maxLength });

test('text is masked the same however it is cut into chunks', () => {
  const same = fc.property(fc.array(textOf(2, 5), { maxLength: 3 }), fc.array(textOf(0, 6)), (values, chunks) => {
    const masker = maskerOf(values.toSorted((a, b) => b.length - a.length));
    const next = masker.stream();
    expect(chunks.map((chunk) => next(chunk)).join('') + next('', true)).toBe(masker.mask(chunks.join('')));
  });
  fc.assert(same, { seed: 1, numRuns: 3000 });
});

test('a secret is masked in JSON and in a URL too, and a placeholder key is left alone', () => {
  const value = 'two\nlines "quoted"';
  const { mask } = maskerOf(
    secretsOf({ CERT: `${value}\n`, OLLAMA_API_KEY: 'none' }, ['CERT', 'OLLAMA_API_KEY'], DEFAULT_SETTINGS).values,
  );
  expect(mask(`${value} ${JSON.stringify(value)} ${encodeURIComponent(value)} none`)).toBe('*** "***" *** none');
});

test('a capture is whole up to its limit, and beyond it a true head and tail', () => {
  const faithful = fc.property(fc.array(textOf(0, 30)), fc.integer({ min: 1, max: 100 }), (chunks, limit) => {
    const capture = new Capture(limit);
    for (const chunk of chunks) capture.add(chunk);
    const whole = chunks.join('');
    if (Buffer.byteLength(whole) <= limit) return capture.text() === whole;
    const [head, missing, tail] = capture.text().split(/\n\[… (\d+) bytes truncated …\]\n/);
    const kept = Buffer.byteLength(head + tail);
    return (
      whole.startsWith(head) &&
      whole.endsWith(tail) &&
      kept <= limit &&
      kept + Number(missing) === Buffer.byteLength(whole)
    );
  });
  fc.assert(faithful, { seed: 1, numRuns: 1000 });
});
