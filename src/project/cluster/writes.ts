import { existsSync, readdirSync } from 'node:fs';
import type { RunEvent } from '../../journal/events.ts';
import type { Program } from '../../program/program.ts';
import { own } from '../../schema/json.ts';
import type { FunctionTool } from '../api.ts';

/** Knows when a run's files may have changed, since packing them costs many times what a commit does. */
export interface Writes {
  /** The same tools. One that never asks where the workspace is has not changed it. */
  tools: Record<string, FunctionTool>;
  /** Whether the workspace has to be stored with these events. */
  isDue(events: RunEvent[]): boolean;
}

interface Watched {
  program: Program;
  functions: Record<string, FunctionTool>;
  hasBranch: boolean;
  /** The folder in which a patch that is not merged is kept, with no effect to show for it. */
  patches: string;
}

export function watchWrites({ program, functions, hasBranch, patches }: Watched): Writes {
  const countKept = (): number => (existsSync(patches) ? readdirSync(patches).length : 0);
  let kept = countKept();
  /** The effects in flight that may write. */
  const writing = new Set<string>();
  let hasFunctionWritten = false;
  const watched = (tool: FunctionTool): FunctionTool => ({
    ...tool,
    async run(args, given) {
      let hasAsked = false;
      const get = (): string => ((hasAsked = true), given.workspace);
      try {
        return await tool.run(args, Object.defineProperty({ ...given }, 'workspace', { get }));
      } finally {
        hasFunctionWritten ||= hasAsked;
      }
    },
  });
  const mayWrite = ({ kind, label = '' }: RunEvent & { type: 'effect.started' }): boolean => {
    if (kind === 'model') return label.startsWith('acp/');
    const name = label.split(' ', 1)[0] as string;
    const needs = own(program.tools, name)?.needs;
    return kind !== 'tool' || !(needs === 'read' || needs === 'net' || own(functions, name));
  };
  const changes = (event: RunEvent): boolean => {
    if (event.type === 'effect.started' && mayWrite(event)) writing.add(`${event.address} ${event.key}`);
    if (event.type === 'run.stopped') return hasBranch || writing.size > 0;
    if (event.type !== 'effect.finished') return event.type === 'run.prepared';
    // These facts name git trees, which have to travel with them.
    return writing.delete(`${event.address} ${event.key}`) || /^(worktree|merge)(:|$)/.test(event.key);
  };
  return {
    tools: Object.fromEntries(Object.entries(functions).map(([name, tool]) => [name, watched(tool)])),
    isDue(events) {
      const keptBefore = kept;
      kept = countKept();
      const isDue = events.filter(changes).length > 0 || hasFunctionWritten || kept !== keptBefore;
      hasFunctionWritten = false;
      return isDue;
    },
  };
}
