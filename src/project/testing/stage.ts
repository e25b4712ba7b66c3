import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { openStore } from '../../store/sqlite.ts';
import { copierOf } from '../../workspace/copy.ts';
import type { Context } from '../context.ts';
import { RouteTally } from './coverage.ts';

/** What the tests of one command share. */
export interface Stage {
  /** Its store is a temporary one, so no test is among the project's runs, or in their cache. */
  context: Context;
  /** The root of a copy of the workspace. Tests go on using one copy until one of them may have changed it. */
  copy(): Promise<string>;
  discardCopy(): void;
  routes: RouteTally;
  signal?: AbortSignal;
}

export async function onStage<T>(
  project: Context,
  signal: AbortSignal | undefined,
  work: (stage: Stage) => Promise<T>,
): Promise<T> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'heddle-stage-')));
  const store = openStore(join(folder, 'store'));
  let copier: ReturnType<typeof copierOf> | undefined;
  let copy: string | undefined;
  let made = 0;
  const copies = join(folder, 'copy');
  try {
    return await work({
      context: { ...project, cluster: async () => undefined, store: async () => store },
      async copy() {
        copier ??= copierOf(project, folder);
        return (copy ??= (await copier)(join(copies, String(++made), basename(project.root) || 'workspace')));
      },
      discardCopy() {
        copy = undefined;
        rmSync(copies, { recursive: true, force: true, maxRetries: 3 });
      },
      routes: new RouteTally(),
      signal,
    });
  } finally {
    store.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
