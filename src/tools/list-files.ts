import type { ToolContext } from '../engine/ports.ts';
import { listing } from './listing.ts';
import { counted, pageOfList } from './pages.ts';

interface Args {
  path?: string;
  glob?: string;
  depth?: number;
  offset?: number;
}

const PAGE_SIZE = 500;

export const listFiles = {
  async run(args: Args, context: ToolContext): Promise<string[]> {
    const { base, files, shown } = await listing(args, context);
    const levels = (args.depth ?? Infinity) + (base === '' ? 0 : base.split('/').length);
    const entries = files.map(({ path }) => {
      const segments = path.split('/');
      return segments.length > levels ? `${segments.slice(0, levels).join('/')}/` : path;
    });
    return [...new Set(entries)].slice((args.offset ?? 1) - 1).map((path) => context.workspace.mask(shown(path)));
  },
  present(paths: string[], { offset }: Args): string {
    const rest = (left: number): string => counted(left, 'more entry', 'more entries');
    return pageOfList(paths, { offset, size: PAGE_SIZE }, String, rest) || '[No files.]';
  },
};
