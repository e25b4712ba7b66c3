import { join, posix } from 'node:path';
import type { Merge } from '../../engine/writer-ports.ts';
import type { Draft } from '../../journal/events.ts';
import type { Authority } from '../../program/authority.ts';
import { sha256 } from '../../program/digest.ts';
import { HeddleError, messageOf } from '../../program/errors.ts';
import { mayWrite } from '../../program/grants.ts';
import { isWithin, PROTECTED_FOLDERS } from '../../program/path-patterns.ts';
import { clip } from '../../program/template.ts';
import { entriesOf, type GitOptions, git, gitBytes } from '../git/git.ts';
import { gitId, readObjects } from '../git/objects.ts';
import type { Repository } from '../git/repository.ts';
import { privately, withIndex } from '../git/snapshot.ts';
import { installationOf, mayChangeInstallation } from '../installation.ts';
import { pathFrom, protectedNames } from '../paths.ts';
import { secretsOf } from '../secrets.ts';
import type { Site } from '../site.ts';

/** What a merge does to one file. `mode` is the new one. */
export interface Change {
  path: string;
  mode: string;
  blob: string;
}

export const DELETED = '000000';
const SUBMODULE = '160000';

/** What the journal will rely on has to outlast a power cut. */
export function durably(site: Site, synced: 'loose-object' | 'index' = 'loose-object'): Site {
  const settings = `${site.env.GIT_CONFIG_PARAMETERS ?? ''} 'core.fsync=${synced}'`.trim();
  return { ...site, env: { ...site.env, GIT_CONFIG_PARAMETERS: settings } };
}

export async function changesOf(from: string, to: string, options: GitOptions): Promise<Change[] & { raw: string }> {
  const raw = await git(['diff-tree', '-r', '-z', '--no-renames', from, to], options);
  const changes = [...raw.matchAll(/:\d+ (\d+) \w+ (\w+) \w\0([^\0]+)\0/g)].map(
    ([, mode = '', blob = '', path = '']) => ({
      path,
      mode,
      blob,
    }),
  );
  return Object.assign(changes, { raw });
}

/** A patch shows neither the bytes of a binary file nor a secret of several lines as they are, so the files are read. */
async function holdsSecret(patch: Buffer, values: string[], draft: Draft, options: GitOptions): Promise<boolean> {
  if (values.length === 0) return false;
  const changes = await changesOf(draft.base, draft.tree, options);
  const blobs = changes.filter(({ mode }) => mode !== DELETED).map(({ blob }) => blob);
  const contents = [patch, ...(await readObjects(blobs, options))];
  return contents.some((content) => values.some((value) => content?.includes(value)));
}

/** All that a writer changed, with paths from the top of the repository. */
export async function sealPatch(site: Site, repository: Repository, draft: Draft): Promise<Buffer> {
  const options = privately(site, repository);
  const patch = await gitBytes(['diff-tree', '-r', '-M', '--binary', '--full-index', draft.base, draft.tree], options);
  if (!(await holdsSecret(patch, secretsOf(site.env, site.secrets, site.settings).values, draft, options)))
    return patch;
  throw new HeddleError('RUN-009', "Its changes hold a secret's value. Have the code read that from a variable.");
}

function refusalOf(site: Site, top: string, authority: Authority, { path, mode }: Change): string | undefined {
  const name = pathFrom(site.root, join(top, path));
  if (!name || isWithin(join(top, path), site.home) !== isWithin(site.root, site.home))
    return `${path} is outside the workspace.`;
  if (mode === SUBMODULE) return `${name} is a submodule, which a merge cannot change.`;
  // A link in place of `.github` would decide what `.github/workflows` holds.
  const beneath = PROTECTED_FOLDERS.filter((folder) => posix.dirname(folder) === name.toLowerCase());
  const names = [name, ...beneath, ...protectedNames(site.root, join(top, path))];
  const refusal = names.map((each) => mayWrite(authority, each)).find(Boolean);
  return refusal ?? mayChangeInstallation(installationOf(site, authority), name);
}

async function apply(patch: Uint8Array, options: GitOptions): Promise<void> {
  const flags = ['--cached', '--3way', '--whitespace=nowarn', '--no-ignore-whitespace'];
  await git(['apply', ...flags], { ...options, input: patch }).catch(async (error: unknown) => {
    const unmerged = entriesOf(await git(['ls-files', '-z', '--unmerged'], options));
    const paths = [...new Set(unmerged.map((entry) => entry.slice(entry.indexOf('\t') + 1)))];
    const said = messageOf(error).match(/(?<=error: ).*/g) ?? [messageOf(error)];
    const where = clip(paths.length > 0 ? paths.join(', ') : said.join('; '), 1000);
    throw new HeddleError('RUN-009', `Its patch conflicts with what has changed in the workspace since: ${where}.`);
  });
}

/** Applies a patch to the tree `from`, and touches no file. */
export function prepareMerge(
  site: Site,
  repository: Repository,
  { from, patch, authority }: { from: string; patch: Uint8Array; authority: Authority },
): Promise<Merge> {
  return withIndex(durably(site), repository, async (options) => {
    await git(['read-tree', from], options);
    await apply(patch, options);
    const to = await gitId(['write-tree', '--missing-ok'], options);
    const changes = await changesOf(from, to, options);
    const refusal = changes.map((change) => refusalOf(site, repository.top, authority, change)).find(Boolean);
    if (refusal) throw new HeddleError('RUN-009', `Its patch is refused. ${refusal}`);
    const files = changes.map(({ path }) => pathFrom(site.root, join(repository.top, path)) ?? path);
    return { from, to, change: sha256(changes.raw).slice(0, 16), files };
  });
}
