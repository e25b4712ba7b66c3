import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../program/errors.ts';
import { clip } from '../program/template.ts';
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

/** Git sets these for its hooks, and they would point a command at the user's own repository. */
const REPOSITORY_VARIABLE =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|SHALLOW_FILE|\w*OBJECT_DIRECTOR\w+)$/;

type Git = (args: string[], stdin?: string) => Promise<Buffer>;

/** The user's own git settings apply, since a private repository needs their credentials. */
function gitIn(folder: string, { root, env }: { root: string; env: Env }): Git {
  const options = {
    cwd: root,
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLE.test(name))),
      GIT_DIR: folder,
      GIT_TERMINAL_PROMPT: '0',
      GIT_ALLOW_PROTOCOL: env.GIT_ALLOW_PROTOCOL ?? 'https:http:ssh:git:file',
      LC_ALL: 'C',
    },
    encoding: 'buffer' as const,
    maxBuffer: 2 * LARGEST_MB * 1024 * 1024,
    timeout: TIMEOUT_SECONDS * 1000,
  };
  return (args, stdin) =>
    new Promise((resolve, reject) => {
      const child = execFile('git', args, options, (error, stdout, stderr) => {
        if (!error) return resolve(stdout);
        if (error.code === 'ENOENT') return reject(new Error('git is not installed'));
        if (error.killed) return reject(new Error(`no answer in ${TIMEOUT_SECONDS} seconds`));
        const said = stderr.toString().split('\n\n')[0] || `git ${args[0]} failed`;
        reject(new Error(clip(lessCredentials(said).replaceAll('fatal: ', '').replace(/\s+/g, ' ').trim(), 500)));
      });
      // Git's own exit status says why it stopped reading.
      child.stdin?.on('error', () => {}).end(stdin);
    });
}

async function fetchCommit(git: Git, { url, ref }: Address): Promise<string> {
  const fetch = (...options: string[]): Promise<Buffer> =>
    git(['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-auto-gc', ...options, '--', url, ref]);
  await git(['init', '--quiet', '--bare', '--template=']);
  await fetch('--depth=1').catch((error: unknown) => {
    if (!messageOf(error).includes('does not support shallow')) throw error;
    return fetch();
  });
  return (await git(['rev-parse', '--verify', 'FETCH_HEAD^{commit}'])).toString().trim();
}

async function definitionsAt(git: Git, commit: string): Promise<Snapshot['files']> {
  const listing = await git(['ls-tree', '-r', '-l', '-z', '--full-tree', commit]);
  const blobs = listing
    .toString()
    .split('\0')
    .flatMap((entry) => {
      const [, id, size, path] = DEFINITION.exec(entry) ?? [];
      return path ? [{ id, size: Number(size), path }] : [];
    });
  if (blobs.reduce((total, { size }) => total + size, 0) > LARGEST_MB * 1024 * 1024) {
    throw new Error(`it has over ${LARGEST_MB} MB of YAML and Markdown`);
  }
  const batch = await git(['cat-file', '--batch'], blobs.map(({ id }) => `${id}\n`).join(''));
  let next = 0;
  // Each blob is a header line, its bytes and a newline.
  const files = blobs.map(({ size, path }) => {
    const start = batch.indexOf('\n', next) + 1;
    next = start + size + 1;
    return [path, new TextDecoder().decode(batch.subarray(start, start + size))] as const;
  });
  return Object.fromEntries(files);
}

/** What the address names today. Throws git's reason. */
export async function download(address: Address, where: { root: string; env: Env }): Promise<Snapshot> {
  const folder = await mkdtemp(join(tmpdir(), 'heddle-remote-'));
  try {
    const git = gitIn(folder, where);
    const commit = await fetchCommit(git, address);
    return { commit, files: await definitionsAt(git, commit) };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
