import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { PACKAGE, scratch } from '../../test/scratch.ts';
import { completionsAt } from './completion.ts';
import { marksOf } from './diagnostics.ts';
import { Files } from './files.ts';
import { hoverAt } from './hover.ts';
import { definitionAt } from './navigation.ts';

test('wherever a piece of a workflow is missing, each request has an answer that fits the text', async () => {
  const whole = fs.readFileSync(`${PACKAGE}/src/language/fixtures/steps.yaml`, 'utf8');
  const uri = pathToFileURL(`${scratch().dir}/.heddle/workflows/w.yaml`).href;
  const cuts = fc.asyncProperty(
    fc.noBias(fc.nat(whole.length)),
    fc.constantFrom(0, 1, 7, 40, Infinity),
    async (at, length) => {
      const document = TextDocument.create(uri, 'yaml', 1, whole.slice(0, at) + whole.slice(at + length));
      const files = new Files();
      files.update(document);
      const file = files.get(uri);
      await Promise.all([hoverAt(file, at), definitionAt(file, at)]);
      for (const { range } of await marksOf(file)) expect(range.end.line).toBeLessThan(document.lineCount);
      const { line } = document.positionAt(at);
      for (const { textEdit } of await completionsAt(file, at)) {
        expect([textEdit.range.start.line, textEdit.range.end.line]).toEqual([line, line]);
      }
    },
  );
  await fc.assert(cuts, { seed: 7, numRuns: 40 });
});
