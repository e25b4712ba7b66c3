import type { ToolContext } from '../engine/ports.ts';
import { locate, replaceFile } from './files.ts';
import { counted, countLines } from './pages.ts';

export const writeFile = {
  async run({ path, content }: { path: string; content: string }, context: ToolContext): Promise<string> {
    const created = replaceFile(locate(path, context, 'write'), content, context.key);
    return `${created ? 'Created' : 'Replaced'} ${path} (${counted(countLines(content), 'line')}).`;
  },
};
