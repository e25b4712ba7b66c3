import {
  type Connection,
  DidChangeWatchedFilesNotification,
  type ServerCapabilities,
  type TextDocumentPositionParams,
  TextDocumentSyncKind,
  TextDocuments,
} from 'vscode-languageserver';
import { createConnection } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { HeddleError, messageOf } from '../program/errors.ts';
import { completionsAt } from './completion.ts';
import { marksOf } from './diagnostics.ts';
import { Files } from './files.ts';
import { hoverAt } from './hover.ts';
import { definitionAt, outlineOf, usesAt } from './navigation.ts';
import { type OpenFile, rangeOf } from './open-file.ts';
import { renameAt, stepAt } from './rename.ts';

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  completionProvider: { triggerCharacters: ['.'] },
  hoverProvider: true,
  definitionProvider: true,
  referencesProvider: true,
  documentSymbolProvider: true,
  renameProvider: { prepareProvider: true },
};

/** The other open files may call the one that is being typed in. They are checked again when the typing pauses. */
const PAUSE_MS = 300;

function publishDiagnostics(connection: Connection, documents: TextDocuments<TextDocument>, files: Files): void {
  const due = new Set<string>();
  let others: NodeJS.Timeout | undefined;
  const publish = async (uri: string): Promise<void> => {
    due.delete(uri);
    const file = files.get(uri);
    if (!file) return;
    const { version } = file.document;
    const diagnostics = await marksOf(file);
    if (files.get(uri)?.document.version === version) await connection.sendDiagnostics({ uri, version, diagnostics });
  };
  const schedule = (uri: string): void => {
    if (due.has(uri)) return;
    due.add(uri);
    setImmediate(() => void publish(uri).catch((error: unknown) => connection.console.error(messageOf(error))));
  };
  const scheduleAll = (but?: string): void => {
    clearTimeout(others);
    others = setTimeout(() => files.all().forEach(({ document: { uri } }) => uri !== but && schedule(uri)), PAUSE_MS);
  };
  documents.onDidChangeContent(({ document }) => {
    files.update(document);
    schedule(document.uri);
    scheduleAll(document.uri);
  });
  documents.onDidClose(({ document: { uri } }) => {
    if (files.get(uri)) void connection.sendDiagnostics({ uri, diagnostics: [] });
    files.close(uri);
    scheduleAll();
  });
  documents.onDidSave(() => scheduleAll());
  connection.onDidChangeWatchedFiles(() => scheduleAll());
}

function answerRequests(connection: Connection, files: Files): void {
  /** A broken config is among the diagnostics already, and is no reason for an error at each keystroke. */
  const at =
    <Params extends TextDocumentPositionParams, Result>(
      answer: (file: OpenFile, at: number, params: Params) => Result | Promise<Result>,
    ) =>
    async (params: Params): Promise<Result | null> => {
      const file = files.get(params.textDocument.uri);
      try {
        return file ? await answer(file, file.document.offsetAt(params.position), params) : null;
      } catch (error) {
        if (error instanceof HeddleError) return null;
        throw error;
      }
    };
  connection.onCompletion(at(completionsAt));
  connection.onHover(at(hoverAt));
  connection.onDefinition(at(definitionAt));
  connection.onReferences(at((file, offset, { context }) => usesAt(file, offset, context.includeDeclaration)));
  connection.onPrepareRename(at((file, offset) => rangeOf(file, stepAt(file, offset))));
  connection.onRenameRequest(at((file, offset, { newName }) => renameAt(file, offset, newName, files.all())));
  connection.onDocumentSymbol(({ textDocument }) => {
    const file = files.get(textDocument.uri);
    return file ? outlineOf(file) : null;
  });
}

/** Serves one editor on the standard streams. The process ends when the editor says so, or goes away. */
export function serveEditor(version: string): void {
  const connection = createConnection(process.stdin, process.stdout);
  const documents = new TextDocuments(TextDocument);
  const files = new Files();
  connection.onInitialize(({ capabilities }) => {
    if (capabilities.workspace?.didChangeWatchedFiles?.dynamicRegistration) {
      const watchers = [{ globPattern: '**/{.heddle,.claude}/**' }];
      connection.onInitialized(
        () => void connection.client.register(DidChangeWatchedFilesNotification.type, { watchers }).catch(() => {}),
      );
    }
    return { capabilities: CAPABILITIES, serverInfo: { name: 'heddle', version } };
  });
  publishDiagnostics(connection, documents, files);
  answerRequests(connection, files);
  documents.listen(connection);
  connection.listen();
}
