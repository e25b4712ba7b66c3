// The time from a keystroke to its diagnostics, through a real client, with few other workflows and with many.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { createProtocolConnection } from 'vscode-languageserver-protocol/node';
import { best, report, timed } from './lib/measure.js';
import { binOf, scratch } from './lib/scratch.js';

const KEYSTROKES = 40;
const example = (name) => readFileSync(new URL(`../examples/${name}.yaml`, import.meta.url), 'utf8');

async function editorWith(others) {
  const project = scratch({ 'fix-until-green': example('fix-until-green'), migrate: example('migrate') });
  for (let number = 0; number < others; number++) project.write(`other-${number}`, { steps: [{ name: 'a', wait: 0 }] });
  const server = spawn(process.execPath, [binOf('heddle'), 'lsp'], project.options);
  const client = createProtocolConnection(server.stdout, server.stdin);
  let published;
  client.onNotification('textDocument/publishDiagnostics', (params) => published(params));
  client.listen();
  await client.sendRequest('initialize', { processId: null, rootUri: null, capabilities: {} });
  const uri = pathToFileURL(`${project.dir}/.heddle/workflows/migrate.yaml`).href;
  const marksAfter = (method, params) =>
    new Promise((resolve, reject) => {
      published = resolve;
      client.sendNotification(`textDocument/${method}`, params).catch(reject);
    });
  let version = 0;
  await marksAfter('didOpen', { textDocument: { uri, version, languageId: 'yaml', text: example('migrate') } });

  // Each keystroke breaks the last route of the file, or mends it.
  async function keystroke() {
    const faults = ++version % 2;
    const text = example('migrate').replace(/green\n$/, faults ? 'gree\n' : 'green\n');
    const { diagnostics } = await marksAfter('didChange', {
      textDocument: { uri, version },
      contentChanges: [{ text }],
    });
    assert.equal(diagnostics.filter(({ code }) => code === 'FLOW-001').length, faults);
  }
  async function typing() {
    for (let count = 0; count < KEYSTROKES; count++) await keystroke();
  }
  return { measure: async () => (await timed(typing)) / KEYSTROKES, close: () => server.stdin.end() };
}

const [small, large] = [await editorWith(10), await editorWith(5000)];
const { few, many } = await best({ few: small.measure, many: large.measure });
small.close();
large.close();

report({ what: 'Diagnostics after a keystroke, among 10 workflows', value: few });
report({
  what: 'Diagnostics after a keystroke, among 5,000 workflows',
  value: many,
  limit: 1.5 * few,
  basis: '1.5x the time among 10',
});
