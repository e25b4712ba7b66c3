import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { rm } from 'node:fs/promises';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { sha256 } from '../../program/digest.ts';
import { entriesOf, git } from '../git/git.ts';
import { gitId } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import { copyIndex, privately } from '../git/snapshot.ts';
import { pathFrom } from '../paths.ts';
import { listing } from '../sandbox/protected-search.ts';
import { inRun, type Site } from '../site.ts';
import { borrow } from './borrowing.ts';
import { durably } from './patches.ts';

// A writer's worktree points at the user's repository, which is never told of it: there is nothing to lock or prune there.

/** A file name for any address. */
export function slugOf(name: string): string {
  return `${name.replace(/\W+/g, '-').slice(-40).replace(/^-/, '')}-${sha256(name).slice(0, 8)}`;
}

function partsOf(site: Site, name: string): Record<'folder' | 'top' | 'index' | 'record', string> {
  const folder = inRun(site, 'writers', slugOf(name));
  return { folder, top: join(folder, 'tree'), index: join(folder, 'index'), record: join(folder, 'borrowed.json') };
}

/** A build may have left folders that not even their owner may write. */
export async function removeFolder(folder: string): Promise<void> {
  if (!fs.existsSync(folder)) return;
  // Node's own takes several times as long.
  const run = promisify(execFile);
  await run('/bin/rm', ['-rf', '--', folder]).catch(async () => {
    await run('/bin/chmod', ['-R', 'u+rwX', folder]).catch(() => {});
    await rm(folder, { recursive: true, force: true });
  });
}

export function removeCheckout(site: Site, name: string): Promise<void> {
  const { folder, record } = partsOf(site, name);
  fs.rmSync(record, { force: true });
  return removeFolder(folder);
}

/** Where the commands of a worktree work, if it is there and whole. */
export function findCheckout(site: Site, repository: Repository, name: string): Site | undefined {
  const { folder, top, index, record } = partsOf(site, name);
  if (!fs.existsSync(record)) return undefined;
  const borrowed = JSON.parse(fs.readFileSync(record, 'utf8'));
  const writer = { folder, index, borrowed, original: site.writer?.original ?? repository.top };
  return { ...site, root: join(top, pathFrom(repository.top, site.root) ?? ''), agentWrites: true, writer };
}

/** A checkout is not synced, so a power cut may have emptied files of it. No patch must take that for an edit. */
export async function mendAfterRestart(site: Site, repository: Repository, name: string): Promise<void> {
  const { top, index, record } = partsOf(site, name);
  const madeAt = fs.statSync(record).mtimeMs;
  if (madeAt > Date.now() - uptime() * 1000) return;
  const options = privately(site, { ...repository, top }, index);
  const changed = await git(['diff-files', '-z', '--name-only', '--ignore-submodules=all'], options);
  const emptied = entriesOf(changed).filter((path) => {
    const stats = fs.existsSync(join(top, path)) ? fs.lstatSync(join(top, path)) : undefined;
    return stats?.size === 0 && stats.mtimeMs < madeAt;
  });
  await git(['checkout-index', '-f', '-z', '--stdin'], {
    ...options,
    input: emptied.map((path) => `${path}\0`).join(''),
  });
}

/** With the workspace's HEAD and a copy of its index, `git status` and `git diff` say there what they say here. */
async function createGitDir(site: Site, { top, gitDir, commonDir }: Repository, folder: string): Promise<void> {
  const head = await gitId(['rev-parse', '--verify', '--quiet', 'HEAD'], { cwd: top, env: site.env }).catch(
    () => 'ref: refs/heads/heddle/unborn',
  );
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  fs.writeFileSync(join(folder, 'commondir'), `${commonDir}\n`);
  fs.writeFileSync(join(folder, 'HEAD'), `${head}\n`);
  for (const { name } of listing(gitDir)) {
    if (/^(index$|sharedindex\.)/.test(name)) copyIndex(join(gitDir, name), join(folder, name));
    if (name === 'modules') fs.symlinkSync(join(gitDir, name), join(folder, name));
  }
}

/** Only the files that differ are written, where the worktree is there already. */
export async function checkOut(
  site: Site,
  repository: Repository,
  { name, tree, ignored }: { name: string; tree: string; ignored: string[] },
): Promise<Site> {
  const { top, index, record } = partsOf(site, name);
  const options = privately(durably(site, 'index'), { ...repository, top }, index);
  const fill = (): Promise<string> =>
    git(['read-tree', '--reset', '-u', '--no-sparse-checkout', '--no-recurse-submodules', tree], options);
  const create = async (): Promise<void> => {
    await removeCheckout(site, name);
    await createGitDir(site, repository, join(top, '.git'));
    await fill();
  };
  const before = findCheckout(site, repository, name);
  if (before) {
    fs.rmSync(record);
    for (const { path } of before.writer?.borrowed ?? []) fs.rmSync(path, { recursive: true, force: true });
    await fill()
      .then(() => git(['clean', '-ffdxq'], options))
      .catch(create);
  } else await create();
  const borrowed = borrow(site, repository.top, top, ignored);
  fs.writeFileSync(`${record}.new`, JSON.stringify(borrowed), { flush: true });
  fs.renameSync(`${record}.new`, record);
  const found = findCheckout(site, repository, name) as Site;
  fs.mkdirSync(found.root, { recursive: true });
  return found;
}
