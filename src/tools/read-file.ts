import type { ToolContext } from '../engine/ports.ts';
import { locate, readTextBytes } from './files.ts';
import { type Position, pageOfText, textFrom } from './pages.ts';

interface Args extends Position {
  path: string;
  limit?: number;
}

export const readFile = {
  async run(args: Args, context: ToolContext): Promise<string> {
    const text = new TextDecoder().decode(readTextBytes(locate(args.path, context, 'read')));
    // Masked before it is cut, so that no page holds half a secret.
    return textFrom(context.workspace.mask(text), args);
  },
  present: (text: string, args: Args): string => pageOfText(text, args) || '[The file is empty.]',
};
