import { createHash } from 'node:crypto';
import { entriesOf, type GitOptions, gitBytes } from './git.ts';

/**
 * The id that HEAD's tree of `folder` would have without its entry `name`. Working it out here takes one process, where git
 * takes three. There is none if HEAD has no such folder.
 */
export async function committedTreeLess(
  folder: string,
  name: string,
  options: GitOptions,
): Promise<string | undefined> {
  const listed = await gitBytes(['ls-tree', '-z', `HEAD:${folder}`], options).catch(() => undefined);
  // One character a byte, since a name need not be UTF-8.
  const entries = entriesOf(listed?.toString('latin1') ?? '').map(
    (entry) => /^0?(\d+) \w+ (\w+)\t(.*)$/s.exec(entry) ?? [],
  );
  const idLength = entries[0]?.[2]?.length;
  if (idLength === undefined) return undefined;
  const body = Buffer.concat(
    entries.flatMap(([, mode, id = '', own]) =>
      own === name ? [] : [Buffer.from(`${mode} ${own}\0`, 'latin1'), Buffer.from(id, 'hex')],
    ),
  );
  return createHash(idLength === 40 ? 'sha1' : 'sha256')
    .update(`tree ${body.length}\0`)
    .update(body)
    .digest('hex');
}
