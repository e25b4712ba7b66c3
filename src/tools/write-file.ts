import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { ToolContext } from '../engine/ports.ts';
import { HeddleError } from '../program/errors.ts';
import { mayRead } from '../program/grants.ts';
import { isEnvFile } from '../program/path-patterns.ts';
import { pathFrom } from '../workspace/paths.ts';
import { locate, type Place, replaceFile } from './files.ts';
import { counted, countLines } from './pages.ts';

function requireReadable({ path, real, root, authority }: Place): void {
  const refusal = mayRead(authority, pathFrom(root, real) ?? path);
  if (refusal) throw new HeddleError('SEC-004', `${path} is there already, and its values would be lost. ${refusal}`);
}

export const writeFile = {
  async run({ path, content }: { path: string; content: string }, context: ToolContext): Promise<string> {
    const place = locate(path, context, 'write');
    // Its values are in no commit and no diff, and the writer has not seen them.
    if (isEnvFile(basename(place.real)) && (await context.remember('existed', async () => existsSync(place.real))))
      requireReadable(place);
    const created = replaceFile(place, content, context.key);
    return `${created ? 'Created' : 'Replaced'} ${path} (${counted(countLines(content), 'line')}).`;
  },
};
