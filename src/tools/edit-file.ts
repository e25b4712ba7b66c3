import { isUtf8 } from 'node:buffer';
import type { ToolContext } from '../engine/ports.ts';
import { sha256 } from '../program/digest.ts';
import { HeddleError } from '../program/errors.ts';
import { locate, readTextBytes, replaceFile } from './files.ts';
import { explainMismatch } from './mismatch.ts';
import { counted, lineAt } from './pages.ts';

interface Args {
  path: string;
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

const MOST_OCCURRENCES = 500_000;

const withLf = (text: string): string => text.replaceAll('\r\n', '\n');

function occurrences(text: string, part: string, step: number): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + step)) {
    if (starts.push(at) <= MOST_OCCURRENCES) continue;
    const fix = 'Add lines around it, or use a command.';
    throw new HeddleError('RUN-001', `old_string occurs over ${MOST_OCCURRENCES} times, so nothing changed. ${fix}`);
  }
  return starts;
}

/** `starts` are places in the text with LF for CRLF. Each replacement takes the ending of the line that it starts on. */
function replaceAt(text: string, starts: number[], length: number, replacement: string): string {
  let [index, plainIndex, lineEnd] = [0, 0, -1];
  const advanceTo = (target: number): number => {
    for (; plainIndex < target; plainIndex++) index += text.startsWith('\r\n', index) ? 2 : 1;
    return index;
  };
  const lastLineEnd = text.lastIndexOf('\n');
  const pieces = starts.map((start) => {
    const kept = text.slice(index, advanceTo(start));
    if (lineEnd < index) lineEnd = index > lastLineEnd ? lastLineEnd : text.indexOf('\n', index);
    advanceTo(start + length);
    return kept + (text[lineEnd - 1] === '\r' ? replacement.replaceAll('\n', '\r\n') : replacement);
  });
  return pieces.join('') + text.slice(index);
}

function edit(text: string, args: Args, mask: (text: string) => string): { text: string; message: string } {
  const { path, replace_all: all } = args;
  const [plain, old, replacement] = [withLf(text), withLf(args.old_string), withLf(args.new_string)];
  if (old === replacement)
    throw new HeddleError('RUN-001', 'old_string and new_string are the same, so nothing changed.');
  const starts = occurrences(plain, old, all ? old.length : 1);
  if (starts.length === 0) {
    const why = explainMismatch(mask(plain), old, replacement);
    throw new HeddleError('RUN-001', `old_string is not in ${path}, so nothing changed. ${why}`);
  }
  const first = starts.slice(0, 10).map((start) => lineAt(plain, start));
  const where = `${starts.length > 1 ? 'lines' : 'line'} ${first.join(', ')}${starts.length > first.length ? ', …' : ''}`;
  if (starts.length > 1 && !all) {
    const fix = 'Add lines around it until it is unique, or set replace_all.';
    throw new HeddleError(
      'RUN-001',
      `old_string occurs ${starts.length} times in ${path} (${where}), so nothing changed. ${fix}`,
    );
  }
  const message = `Replaced ${counted(starts.length, 'occurrence')} in ${path}, at ${where}.`;
  return { text: replaceAt(text, starts, old.length, replacement), message };
}

export const editFile = {
  async run(args: Args, context: ToolContext): Promise<string> {
    const open = (): { text: string; save(text: string): void } => {
      // A failed match quotes the file, so it has to be readable too.
      const place = locate(args.path, context, 'write');
      const bytes = readTextBytes(locate(args.path, context, 'read'));
      if (!isUtf8(bytes)) throw new HeddleError('RUN-001', `${args.path} is not UTF-8, and an edit would damage it.`);
      return { text: bytes.toString(), save: (text) => replaceFile(place, text, context.key) };
    };
    const edited = (text: string): ReturnType<typeof edit> =>
      edit(text, args, (plain) => context.workspace.mask(plain));

    // The outcome is on disk first, so the repeat after a crash can tell that the edit was made.
    const plan = await context.remember('edit', () => {
      const { text, message } = edited(open().text);
      return { digest: sha256(text), message };
    });
    const file = open();
    if (sha256(file.text) !== plan.digest) file.save(edited(file.text).text);
    return plan.message;
  },
};
