import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { onTestFinished } from 'vitest';
import { createProtocolConnection } from 'vscode-languageserver-protocol/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { PACKAGE, scratch, until } from '../../test/scratch.ts';

/** A client of the built `heddle lsp`. In a text that it is given, `‸` is the cursor. */
export async function editor(files = {}) {
  const p = scratch(files);
  const server = spawn(process.execPath, [`${PACKAGE}/bin/heddle.js`, 'lsp', '--stdio'], { cwd: p.top, env: p.env });
  onTestFinished(() => void server.kill('SIGKILL'));
  const client = createProtocolConnection(server.stdout, server.stdin);
  const published = new Map();
  const documents = new Map();
  client.onNotification('textDocument/publishDiagnostics', (params) => void published.set(params.uri, params));
  client.listen();
  await client.sendRequest('initialize', { processId: null, rootUri: null, capabilities: {} });
  await client.sendNotification('initialized', {});
  const uriOf = (path) => pathToFileURL(`${p.dir}/${path}`).href;

  async function type(marked, path = '.heddle/workflows/w.yaml') {
    const [uri, text] = [uriOf(path), marked.replace('‸', '')];
    const version = (documents.get(uri)?.version ?? 0) + 1;
    const document = TextDocument.create(uri, 'yaml', version, text);
    documents.set(uri, document);
    await (version === 1
      ? client.sendNotification('textDocument/didOpen', { textDocument: { uri, version, text, languageId: 'yaml' } })
      : client.sendNotification('textDocument/didChange', {
          textDocument: { uri, version },
          contentChanges: [{ text }],
        }));
    const place = { textDocument: { uri }, position: document.positionAt(marked.indexOf('‸')) };
    return {
      uri,
      ask: (method, more = {}) => client.sendRequest(`textDocument/${method}`, { ...place, ...more }),
      edited: (edits) => TextDocument.applyEdits(document, edits),
      textIn: (range) => document.getText(range),
      async diagnostics(holds: (marks) => boolean = () => true) {
        await until(() => published.get(uri)?.version === version && holds(published.get(uri).diagnostics));
        return published.get(uri).diagnostics;
      },
    };
  }

  async function quit() {
    await client.sendRequest('shutdown');
    await client.sendNotification('exit');
    return (await once(server, 'exit'))[0];
  }
  return { ...p, type, quit, uriOf, published };
}
