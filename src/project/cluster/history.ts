import fs from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { sha256 } from '../../program/digest.ts';
import type { Query } from '../../store/postgres/connection.ts';
import * as stored from '../../store/postgres/histories.ts';
import { entriesOf, type GitOptions, git } from '../../workspace/git/git.ts';
import { gitId } from '../../workspace/git/objects.ts';
import { privately, type RunPlace } from '../../workspace/git/snapshot.ts';
import { listing } from '../../workspace/sandbox/protected-search.ts';
import { inRun } from '../../workspace/site.ts';
import { checkoutOf } from '../../workspace/transfer/returning.ts';
import type { Cluster } from './cluster.ts';

/** How far back a stored commit is looked for. */
const MOST_COMMITS = 2000;
const PART_BYTES = 8 << 20;

/** A worker logs in with its own credentials. Over HTTP, a user's name may be a token. */
function withoutLogin(remote: string): string {
  return remote.replace(/^(https?:\/\/)[^/]*@/i, '$1').replace(/^([\w+]+:\/\/[^/:@]*):[^/]*@/, '$1@');
}

/** Stores what the cluster lacks of HEAD's history, for the run, and gives HEAD. */
export async function sendHistory(
  { postgres, settings }: Cluster,
  place: RunPlace,
  run: string,
): Promise<string | undefined> {
  const repository = checkoutOf(place.root);
  const options = privately(place, repository);
  const listed = await git(['rev-list', '--ignore-missing', `--max-count=${MOST_COMMITS}`, 'HEAD', '--'], options);
  const commits = entriesOf(listed.replaceAll('\n', '\0'));
  const [head] = commits;
  if (!head) return undefined;
  const cut = join(repository.commonDir, 'shallow');
  const shallow = fs.existsSync(cut) ? fs.readFileSync(cut, 'utf8') : '';
  const name = shallow ? `${head} ${sha256(shallow)}` : head;
  const nearest = await stored.nearestHistory(postgres.query, settings.name, shallow ? [name] : commits);
  if (nearest?.name !== name) {
    const prefix = inRun(place, 'history');
    const input = `${head}\n${nearest ? `^${nearest.name}\n` : ''}`;
    const id = await gitId(['pack-objects', '--revs', '--quiet', '--delta-base-offset', prefix], { ...options, input });
    const pack = (): fs.ReadStream => fs.createReadStream(`${prefix}-${id}.pack`, { highWaterMark: PART_BYTES });
    await stored.addHistory(postgres, settings.name, { name, shallow, parent: nearest?.id }, pack);
  }
  const origin = await gitId(['remote', 'get-url', 'origin'], options).then(withoutLogin, () => undefined);
  await stored.useHistory(postgres.query, run, name, origin);
  return head;
}

const fetching = new Map<string, Promise<void>>();

/** The index appears last, so a pack that has one is whole. */
async function fetchPack(query: Query, id: string, file: string, options: GitOptions): Promise<void> {
  if (fs.existsSync(`${file}.idx`)) return;
  await writeFile(`${file}.pack`, stored.packOf(query, id), { flush: true });
  await git(['index-pack', `${file}.pack`], options);
}

/** Makes `top` a repository with the history that a run started from. A worker fetches each pack once, and links it. */
export async function layHistory(
  query: Query,
  run: string,
  { home, env, top }: Pick<RunPlace, 'home' | 'env'> & { top: string },
): Promise<void> {
  const [chain, origin] = await Promise.all([stored.historiesOf(query, run), stored.originOf(query, run)]);
  const [newest] = chain;
  if (!newest) return;
  const head = newest.name.split(' ')[0] as string;
  const options = { cwd: top, env };
  for (const folder of [top, join(home, 'histories')]) fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  await git(['init', '--quiet', `--object-format=${head.length === 40 ? 'sha1' : 'sha256'}`], options);
  if (origin) await git(['remote', 'add', '--', 'origin', origin], options);
  for (const { id } of chain) {
    const file = join(home, 'histories', id);
    if (!fetching.has(file))
      fetching.set(
        file,
        fetchPack(query, id, file, options).finally(() => fetching.delete(file)),
      );
    await fetching.get(file);
    for (const end of ['pack', 'idx']) fs.linkSync(`${file}.${end}`, join(top, `.git/objects/pack/pack-${id}.${end}`));
  }
  if (newest.shallow) fs.writeFileSync(join(top, '.git/shallow'), newest.shallow);
  // With a ref, git takes this history as whole, and does not walk it for each bundle.
  fs.writeFileSync(join(top, '.git/refs/heads/start'), `${head}\n`);
}

export async function sweepHistories(query: Query, home: string): Promise<void> {
  const files = listing(join(home, 'histories')).map(({ name }) => name);
  await stored.dropUnusedHistories(query);
  const kept = new Set(await stored.storedHistories(query));
  for (const name of files) if (!kept.has(name.split('.')[0] as string)) fs.rmSync(join(home, 'histories', name));
}
