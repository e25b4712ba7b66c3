import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseAnswers } from './answers.ts';
import { parseConfig } from './config.ts';
import { parseWorkflow } from './workflow.ts';

// A fixture holds cases under "=== title". Below a faulty line, "#  ^ CODE words" marks a column ("#<" the first).
function casesOf(name) {
  const fixture = readFileSync(new URL(`fixtures/${name}-faults.txt`, import.meta.url), 'utf8');
  return fixture
    .split(/^=== /m)
    .slice(1)
    .map((block) => {
      const [title, ...rest] = block.split('\n');
      const lines = [];
      const faults = [];
      for (const line of rest) {
        const [, mark, code, words] = /^(#<|# *\^) (\S+) (.*)/.exec(line) ?? [];
        if (!mark) lines.push(line);
        else {
          const column = mark === '#<' ? 1 : mark.length;
          faults.push({ code, line: lines.length, column, source: lines.at(-1), says: expect.stringContaining(words) });
        }
      }
      return { title, text: lines.join('\n'), faults };
    });
}

const PARSERS = { yaml: parseWorkflow, workflow: parseWorkflow, config: parseConfig, answers: parseAnswers };

describe.each(Object.keys(PARSERS))('%s faults', (name) => {
  const parse = (text) => PARSERS[name]({ file: 'f.yaml', text }).diagnostics;

  test.each(casesOf(name))('$title', ({ text, faults }) => {
    const diagnostics = parse(text);
    const found = diagnostics.map(({ code, line, column, source, message, hint }) => ({
      code,
      line,
      column,
      source,
      says: `${message} ${hint}`,
    }));
    expect(found).toEqual(faults);
    expect(parse(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(diagnostics);
  });
});
