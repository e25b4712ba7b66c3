import { serveEditor } from '../../lsp/server.ts';
import { version } from '../version.ts';

export async function lsp(): Promise<void> {
  serveEditor(version);
}
