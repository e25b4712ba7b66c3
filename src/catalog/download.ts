import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../program/errors.ts';
import { clip } from '../program/template.ts';
import { entriesOf, git } from '../workspace/git/git.ts';
import { type Address, lessCredentials } from './address.ts';
import type { Env } from './places.ts';

/** A repository's definitions at one commit. Nothing is checked out, so no link, filter or hook of its own has effect. */
export interface Snapshot {
  commit: string;
  files: Record<string, string>;
}

const TIMEOUT_SECONDS = 120;
const LARGEST_MB = 64;
const DEFINITION = /^100\d{3} blob (\w+) +(\d+)\t(.+\.(?:ya?ml|md))$/s;

type Git = (args: string[], input?: string) => Promise<string>;

async function fetchCommit(run: Git, { url, ref }: Address): Promise<string> {
  const fetch = (...options: string[]): Promise<string> =>
    run(['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-auto-gc', ...options, '--', url, ref]);
  await run(['init', '--quiet', '--bare', '--template=']);
  await fetch('--depth=1').catch((error: unknown) => {
    if (!messageOf(error).includes('does not support shallow')) throw error;
    return fetch();
  });
  return (await run(['rev-parse', '--verify', 'FETCH_HEAD^{commit}'])).trim();
}

async function definitionsAt(run: Git, commit: string): Promise<Snapshot['files']> {
  const blobs = entriesOf(await run(['ls-tree', '-r', '-l', '-z', '--full-tree', commit])).flatMap((entry) => {
    const [, id, size, path] = DEFINITION.exec(entry) ?? [];
    return path ? [{ id, size: Number(size), path }] : [];
  });
  if (blobs.reduce((total, { size }) => total + size, 0) > LARGEST_MB * 1024 * 1024) {
    throw new Error(`it has over ${LARGEST_MB} MB of YAML and Markdown`);
  }
  // Git prints this line before each blob, and a newline after it. No file can hold a line that is chosen now.
  const header = crypto.randomUUID();
  const batch = await run(['cat-file', `--batch=${header}`], blobs.map(({ id }) => `${id}\n`).join(''));
  const texts = batch.split(`${header}\n`).slice(1);
  return Object.fromEntries(blobs.map(({ path }, at) => [path, (texts[at] as string).slice(0, -1)]));
}

/** Git's reason, less the general advice that follows it. */
function reasonOf(error: unknown): string {
  const [reason = ''] = lessCredentials(messageOf(error)).split('\n\n');
  return clip(reason, 500)
    .replace(/^git \S+ failed: |fatal: /g, '')
    .replace(/\.?\s*\n\s*/g, '; ')
    .replace(/\.$/, '');
}

/** What the address names today, or why it cannot be had. The user's git settings apply, for their credentials. */
export async function download(
  address: Address,
  { root, env }: { root: string; env: Env },
): Promise<Snapshot | string> {
  const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
  let folder: string | undefined;
  try {
    folder = await mkdtemp(join(tmpdir(), 'heddle-remote-'));
    const protocols = env.GIT_ALLOW_PROTOCOL ?? 'https:http:ssh:git:file';
    const variables = { GIT_DIR: folder, GIT_ALLOW_PROTOCOL: protocols, LC_ALL: 'C' };
    const run: Git = (args, input) => git(args, { cwd: root, env, variables, input, signal });
    const commit = await fetchCommit(run, address);
    return { commit, files: await definitionsAt(run, commit) };
  } catch (error) {
    return signal.aborted ? `it took over ${TIMEOUT_SECONDS} seconds` : reasonOf(error);
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true });
  }
}
