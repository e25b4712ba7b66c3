import type { ToolCall } from '../src/journal/events.ts';
import { isObject } from '../src/schema/json.ts';

export interface Line {
  kind: 'added' | 'removed' | 'same' | 'remark';
  text: string;
  /** In the new file. */
  number?: number;
}

export interface Change {
  path: string;
  lines: Line[];
}

const KINDS: Record<string, Line['kind']> = { '+': 'added', '-': 'removed', ' ': 'same' };
const BOOKKEEPING = /^(index |--- |\+\+\+ )/;

/** The files of a git patch. No line is dropped but those that repeat a file's name and hashes. */
export function changesIn(patch: string): Change[] {
  return patch
    .split(/(?<=^|\n)diff --git /)
    .filter(Boolean)
    .map((part) => {
      const [heading = '', ...rest] = part.replace(/\n$/, '').split('\n');
      let number: number | undefined;
      const lines = rest.flatMap((text): Line[] => {
        const hunk = /^@@ -\S+ \+(\d+)/.exec(text)?.[1];
        if (hunk !== undefined) number = Number(hunk);
        if (number === undefined) return BOOKKEEPING.test(text) ? [] : [{ kind: 'remark', text }];
        const kind = KINDS[text.charAt(0)] ?? 'remark';
        if (kind === 'remark') return [{ kind, text }];
        return [{ kind, text: text.slice(1), number: kind === 'removed' ? undefined : number++ }];
      });
      return { path: /^a\/(.*) b\/\1$/s.exec(heading)?.[1] ?? heading, lines };
    });
}

/** What an agent's file tools changed, call by call. */
export function editsIn(calls: ToolCall[]): Change[] {
  const linesOf = (kind: Line['kind'], value: unknown): Line[] =>
    typeof value === 'string' && value
      ? value
          .replace(/\n$/, '')
          .split('\n')
          .map((text) => ({ kind, text }))
      : [];
  return calls.flatMap(({ tool, ok, args }) => {
    if (!ok || !isObject(args) || typeof args.path !== 'string') return [];
    const { path, content, old_string, new_string } = args;
    if (tool === 'write_file') return [{ path, lines: linesOf('added', content) }];
    return tool === 'edit_file'
      ? [{ path, lines: [...linesOf('removed', old_string), ...linesOf('added', new_string)] }]
      : [];
  });
}
