import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { HeddleError } from '../../program/errors.ts';
import { type GitOptions, git } from '../../workspace/git/git.ts';
import { gitId, readObjects } from '../../workspace/git/objects.ts';
import { fetchBranch, fetchInto, persistently, type Remote, reach } from '../../workspace/git/remote.ts';
import type { Env } from '../../workspace/site.ts';
import { prepareHome } from '../home.ts';
import type { Secret } from './secret.ts';

export interface Whereabouts {
  remote: Remote;
  home: string;
  env: Env;
}

/** What one commit holds. `wake` is in its message, for `dueBranches`, and so is neither secret nor trusted. */
interface Page<T> {
  record: T;
  attachment?: Buffer;
  wake?: number;
}

/** A branch whose commits each hold one encrypted record, which opens only after the one before it. */
export interface Log<T> {
  /** One for each record so far. Each covers those before it. */
  digests: string[];
  /** The records that are new to this process. */
  fetch(): Promise<T[]>;
  /** Says whether it was appended. It is not if the branch has a record that this process has yet to fetch. */
  append(page: Page<T>): Promise<boolean>;
  attachment(index: number): Promise<Buffer>;
  close(): void;
}

const FORMAT = 'heddle log 1';
/** GitHub warns of a file over 50 MB, and refuses one over 100. */
const PART_BYTES = 45 * 2 ** 20;
const READ_AT_ONCE = 200;

async function scratchRepository({ home, env }: Whereabouts): Promise<GitOptions> {
  prepareHome(home);
  const options = { cwd: mkdtempSync(join(home, 'branch-')), env };
  await git(['init', '--quiet', '--bare', '--template='], options);
  return options;
}

function commitOf(files: [string, Buffer][], message: string, parent: string | undefined): Buffer {
  const data = (bytes: Buffer): Buffer[] => [Buffer.from(`data ${bytes.length}\n`), bytes, Buffer.from('\n')];
  const committer = `committer Heddle <heddle@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  return Buffer.concat([
    Buffer.from(`commit refs/heads/draft\nmark :1\n${committer}\n`),
    ...data(Buffer.from(message)),
    Buffer.from(`${parent ? `from ${parent}\n` : ''}deleteall\n`),
    ...files.flatMap(([name, bytes]) => [Buffer.from(`M 100644 inline ${name}\n`), ...data(bytes)]),
    Buffer.from('\nget-mark :1\n'),
  ]);
}

export function openLog<T>(where: Whereabouts, branch: string, secret: Secret): Log<T> {
  const { remote } = where;
  const [commits, digests, partCounts] = [[] as string[], [] as string[], [] as number[]];
  let opened: Promise<GitOptions> | undefined;
  const local = (): Promise<GitOptions> => (opened ??= scratchRepository(where));
  const digestOf = (sealed: Buffer): string => createHash('sha256').update(sealed).digest('hex');
  const placeOfNext = (): string => `${FORMAT} ${branch} ${digests.at(-1)}`;
  const refuse = (problem: string): never => {
    throw new HeddleError('STORE-001', `The journal on the branch ${branch} is refused: ${problem}`);
  };
  const keep = (commit: string, sealed: Buffer, parts: number): void => {
    commits.push(commit);
    digests.push(digestOf(sealed));
    partCounts.push(parts);
  };
  const open = (sealed: Buffer | undefined, place: string, commit: string): Buffer =>
    (sealed && secret.decrypt(sealed, place)) ??
    refuse(`its commit ${commit.slice(0, 12)} was changed, or written with another HEDDLE_STATE_KEY.`);
  /** The commits after those that this process has. */
  const news = async (options: GitOptions): Promise<string[]> => {
    const tip = await fetchBranch(remote, branch, options);
    if (tip === commits.at(-1)) return [];
    // A ref tells the next fetch what need not be sent again.
    if (tip) await git(['update-ref', 'refs/heads/fetched', tip], options);
    const all = tip ? (await gitId(['rev-list', '--reverse', '--first-parent', tip], options)).split('\n') : [];
    return all[commits.length - 1] === commits.at(-1) ? all.slice(commits.length) : refuse('it has been rolled back.');
  };

  return {
    digests,
    async fetch() {
      const options = await local();
      const records: T[] = [];
      for (const waiting = await news(options); waiting.length > 0; ) {
        const some = waiting.splice(0, READ_AT_ONCE);
        const files = await readObjects(
          some.map((commit) => `${commit}:record`),
          options,
        );
        for (const [at, commit] of some.entries()) {
          const { record, parts } = JSON.parse(String(gunzipSync(open(files[at], placeOfNext(), commit))));
          keep(commit, files[at] as Buffer, parts);
          records.push(record);
        }
      }
      return records;
    },
    async append({ record, attachment = Buffer.alloc(0), wake }) {
      const options = await local();
      const parts = Math.ceil(attachment.length / PART_BYTES);
      const sealed = secret.encrypt(gzipSync(JSON.stringify({ record, parts })), placeOfNext());
      const attached = Array.from({ length: parts }, (_, at): [string, Buffer] => {
        const part = attachment.subarray(at * PART_BYTES, (at + 1) * PART_BYTES);
        return [`part-${at}`, secret.encrypt(part, `${digestOf(sealed)} ${at}`)];
      });
      const message = `Record ${digests.length + 1} [skip ci]\n${wake === undefined ? '' : `\nWake: ${wake}\n`}`;
      const input = commitOf([['record', sealed], ...attached], message, commits.at(-1));
      const commit = await gitId(['fast-import', '--quiet', '--force'], { ...options, input });
      // Git takes a push only on top of the branch as it is, which makes this a compare-and-swap.
      const isTaken = await persistently(() =>
        reach(remote, ['push', '--quiet'], [`${commit}:refs/heads/${branch}`], options).then(
          () => true,
          async (error: unknown) => {
            const [next] = await news(options);
            if (next === undefined) throw error;
            return next === commit;
          },
        ),
      );
      if (isTaken) keep(commit, sealed, parts);
      return isTaken;
    },
    async attachment(index) {
      const [commit = '', parts] = [commits[index], [] as Buffer[]];
      for (let at = 0; at < (partCounts[index] ?? 0); at++) {
        const [sealed] = await readObjects([`${commit}:part-${at}`], await local());
        parts.push(open(sealed, `${digests[index]} ${at}`, commit));
      }
      return Buffer.concat(parts);
    },
    close(): void {
      opened?.then(({ cwd }) => rmSync(cwd, { recursive: true, force: true })).catch(() => {});
    },
  };
}

/** What follows `prefix` in the name of each branch whose newest record asked to be woken by now. */
export async function dueBranches(where: Whereabouts, prefix: string): Promise<string[]> {
  const options = await scratchRepository(where);
  try {
    if (!(await persistently(() => reach(where.remote, ['ls-remote'], [`refs/heads/${prefix}*`], options)))) return [];
    await fetchInto(where.remote, [`refs/heads/${prefix}*:refs/heads/*`], options, ['--depth=1']);
    const listed = await git(['for-each-ref', '--format=%(refname:lstrip=2) %(body)'], options);
    const wishes = [...listed.matchAll(/^(\S+) Wake: (\d+)$/gm)];
    return wishes.filter(([, , wake]) => Number(wake) <= Date.now()).map(([, name = '']) => name);
  } finally {
    rmSync(options.cwd, { recursive: true, force: true });
  }
}
