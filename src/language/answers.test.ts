import { expect, test } from 'vitest';
import { parseAnswers } from './answers.ts';

test('each key gets a list of answers, whose results and sections are text', () => {
  const text = `
    "*": {error: overloaded}
    review#2: [{result: true, fields: {version: 1.10}}, {value: null, usd: 0.5}]
    x-ray: {calls: [{tool: list_files}, {tool: write_file, args: {path: a, content: ""}}]}`;
  expect(parseAnswers({ file: 'a.yaml', text }).answers).toStrictEqual({
    '*': [{ error: 'overloaded' }],
    'review#2': [
      { result: 'true', fields: { version: '1.10' } },
      { value: null, usd: 0.5 },
    ],
    'x-ray': [
      {
        calls: [
          { tool: 'list_files', args: {} },
          { tool: 'write_file', args: { path: 'a', content: '' } },
        ],
      },
    ],
  });
});
