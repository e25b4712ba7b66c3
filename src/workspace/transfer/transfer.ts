import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HeddleError } from '../../program/errors.ts';
import { type GitOptions, git, gitBytes } from '../git/git.ts';
import { gitId, writeCommit, writeTree } from '../git/objects.ts';
import { repositoryOf } from '../git/repository.ts';
import { privately, type RunPlace } from '../git/snapshot.ts';
import { treeOf } from '../git/tree.ts';
import { pathFrom, realPath } from '../paths.ts';
import { inRun } from '../site.ts';
import { noteArrival, notedTrees, noteTree, writersOf } from './arrivals.ts';
import { type Artifact, restoreArtifacts, saveArtifacts } from './artifacts.ts';
import { emptyFolders, makeFolders } from './empty-folders.ts';

/** A workspace's tracked and untracked files, its HEAD, `run.dir`, its writers' worktrees and kept patches. */
export interface Capture {
  /** Holds all of it. Its parents are HEAD and the capture before. */
  commit: string;
  /** That commit's tree, which is the same for the same state. */
  tree: string;
  /** The tree of the whole checkout. */
  files: string;
  head?: string;
}

export interface CaptureOptions {
  /** The last capture that was sent. The bundle has only what is new since. */
  since?: Capture;
  /** A commit that the receiver has. With none, the first bundle has all of HEAD's history. */
  base?: string;
  /** Trees from `Workspace.tree` that the run still needs, such as `RunStart.tree`. */
  keep?: string[];
}

export type Bundles = Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

interface Manifest {
  head?: string;
  /** The workspace, from the top of the checkout. */
  folder: string;
  artifacts: Artifact[];
  writers: Record<string, string>;
  /** The trees of drafts and merges. */
  trees: string[];
  /** The empty ones. */
  folders?: string[];
  /** Those that were kept, and not merged. */
  patches?: Artifact[];
}

/** Only reads the repository. There is no bundle where nothing has changed, and `capture` is then `since`. */
export async function captureWorkspace(
  place: RunPlace,
  { since, base, keep = [] }: CaptureOptions = {},
): Promise<{ capture: Capture; bundle?: Buffer }> {
  const site = { ...place, root: realPath(place.root), home: realPath(place.home) };
  const repository = repositoryOf(site.root);
  const files = repository && (await treeOf(site, repository));
  if (!repository || !files) {
    throw new HeddleError(
      'RUN-011',
      `${site.root} can move to another machine only as a git repository. Run "git init".`,
    );
  }
  const options = privately(site, repository);
  const [head, { artifacts, tree: blobs }, folders, patches] = await Promise.all([
    gitId(['rev-parse', '--verify', '--quiet', 'HEAD^{commit}'], options).catch(() => undefined),
    saveArtifacts(inRun(site, 'files'), options),
    emptyFolders(options),
    existsSync(inRun(site, 'patches')) ? saveArtifacts(inRun(site, 'patches'), options) : undefined,
  ]);
  const [writers, trees] = [await writersOf(site), notedTrees(site)];
  const folder = pathFrom(repository.top, site.root) ?? '';
  const manifest: Manifest = { head, folder, artifacts, writers, trees, folders, patches: patches?.artifacts };
  const listed = await gitId(['hash-object', '-w', '--stdin'], { ...options, input: JSON.stringify(manifest) });
  const needed = new Set([...keep, ...trees, ...Object.values(writers), ...(patches ? [patches.tree] : [])]);
  const kept = [...needed].map((id): [string, 'tree', string] => [id, 'tree', id]);
  const tree = await writeTree(
    [['files', 'tree', files], ['artifacts', 'tree', blobs], ['manifest', 'blob', listed], ...kept],
    options,
  );
  if (since?.tree === tree) return { capture: since };
  const parents = [head, since?.commit].filter((id) => id !== undefined);
  const commit = await writeCommit(tree, parents, `The workspace of ${site.run}`, options);
  const known = [since?.commit, base].filter((id) => id !== undefined);
  return { capture: { commit, tree, files, head }, bundle: await bundleOf(commit, known, options) };
}

/** `git bundle create` takes only refs, and a ref to the run's own objects would break the repository for others. */
async function bundleOf(commit: string, known: string[], options: GitOptions): Promise<Buffer> {
  const input = [commit, ...known.map((id) => `^${id}`), ''].join('\n');
  const pack = await gitBytes(['pack-objects', '--revs', '--thin', '--stdout', '--quiet'], { ...options, input });
  const format = commit.length === 40 ? '# v2 git bundle' : '# v3 git bundle\n@object-format=sha256';
  const header = [format, ...known.map((id) => `-${id}`), `${commit} refs/heddle/workspace`, '', ''].join('\n');
  return Buffer.concat([Buffer.from(header), pack]);
}

export async function unbundle(place: Omit<RunPlace, 'root'>, bundles: Bundles, options: GitOptions): Promise<void> {
  mkdirSync(inRun(place), { recursive: true, mode: 0o700 });
  const file = inRun(place, `arriving-${process.pid}.bundle`);
  for await (const bundle of bundles) {
    writeFileSync(file, bundle);
    await git(['bundle', 'unbundle', file], options).finally(() => rmSync(file));
  }
}

export async function manifestOf({ commit }: Pick<Capture, 'commit'>, options: GitOptions): Promise<Manifest> {
  return JSON.parse(await git(['cat-file', 'blob', `${commit}:manifest`], options)) as Manifest;
}

/**
 * Makes `top` the checkout that was captured, with a detached HEAD, and gives the workspace inside it. `top` is a
 * folder of the engine's own, since all in it but ignored files is replaced; it need not exist. `bundles` are those
 * that it has not had yet, oldest first. The config's `setup` has yet to run: drive the run with `fresh`.
 */
export async function restoreWorkspace(
  place: Omit<RunPlace, 'root'> & { top: string },
  { commit, files }: Capture,
  bundles: Bundles,
): Promise<string> {
  const { top, env } = place;
  const options = { cwd: top, env };
  for (const folder of [inRun(place), top]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(join(top, '.git'))) {
    await git(['init', '--quiet', ...(commit.length === 40 ? [] : ['--object-format=sha256'])], options);
  }
  await unbundle(place, bundles, options);
  const { head, folder, artifacts, writers, trees, folders, patches } = await manifestOf({ commit }, options);
  await git(['read-tree', '--reset', '-u', files], options);
  await git(['clean', '-fdq'], options);
  if (head) await git(['update-ref', '--no-deref', 'HEAD', head], options);
  // What the run has changed shows as uncommitted, as it did where it came from.
  await git(['read-tree', ...(head ? ['--reset', head] : ['--empty'])], options);
  await restoreArtifacts(inRun(place, 'files'), artifacts, options);
  if (patches) await restoreArtifacts(inRun(place, 'patches'), patches, options);
  for (const name of ['writers', 'trees']) rmSync(inRun(place, name), { recursive: true, force: true });
  for (const [slug, tree] of Object.entries(writers)) noteArrival(place, slug, tree);
  for (const tree of trees) noteTree(place, tree);
  makeFolders(top, [folder, ...(folders ?? [])]);
  return realPath(join(top, folder));
}
