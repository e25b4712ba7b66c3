import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { HeddleError } from '../program/errors.ts';
import { triggersIn, variablesIn } from '../project/relay/definitions.ts';
import { ACTIONS_FILE, actionsFile, PINNED, stamped } from './actions-file.ts';

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url)).replace(/[\\/]$/, '');
const STATE_KEY = 'HEDDLE_STATE_KEY';

function isPinned(source: string | undefined): source is string {
  // A URL with a password would be committed, and `${{` would be an expression.
  return (
    new RegExp(PINNED.replaceAll('[[:graph:]]', '[!-z~]')).test(source ?? '') &&
    !/^(git\+)?https:\/\/[^/]*@/.test(source ?? '')
  );
}

/** Its first line has the digest of the rest, as it was written. */
function isGenerated(text: string): boolean {
  return text === stamped(text.slice(text.indexOf('\n') + 1));
}

function ask(cwd: string, ...args: string[]): string {
  return spawnSync('git', args, { cwd, encoding: 'utf8' }).stdout?.trim() ?? '';
}

/** Where this copy of Heddle came from, if a runner can fetch the same: a pushed commit, or what npm recorded. */
function ownSource(): string | undefined {
  const record = join(PACKAGE, '..', '.package-lock.json');
  if (existsSync(record)) return JSON.parse(readFileSync(record, 'utf8')).packages?.['node_modules/heddle']?.resolved;
  if (!existsSync(join(PACKAGE, '.git')) || !ask(PACKAGE, 'branch', '--remotes', '--contains', 'HEAD', 'origin/*'))
    return undefined;
  const url = ask(PACKAGE, 'remote', 'get-url', 'origin').replace(/^(?:ssh:\/\/)?git@([^:/]+)[:/]/, 'https://$1/');
  return url.startsWith('https://') ? `git+${url}#${ask(PACKAGE, 'rev-parse', 'HEAD')}` : undefined;
}

/** Writes the Actions file, and gives what only a person can do. `from` is where jobs install Heddle from. */
export function setUp(root: string, from: string | undefined): { written: string[]; todo: string[] } {
  if (from !== undefined && !isPinned(from)) {
    const rule =
      'Give git+https://HOST/PATH#COMMIT with the whole commit id, or the https URL of a .tgz, with no password.';
    throw new HeddleError('RUN-011', `--from has to pin one version of Heddle, which is not on npm. ${rule}`);
  }
  const top = ask(root, 'rev-parse', '--show-toplevel');
  if (!top)
    throw new HeddleError('RUN-011', `${root} is not in a git repository. Run this in a clone of your repository.`);
  const file = join(top, ACTIONS_FILE);
  const before = existsSync(file) ? new TextDecoder().decode(readFileSync(file)).replaceAll('\r\n', '\n') : undefined;
  const source = [from, /HEDDLE_PACKAGE: "(.*)"/.exec(before ?? '')?.[1], ownSource()].find(isPinned);
  const { named, keys } = variablesIn({ cwd: root });
  // Actions has no secret with such a name, and gives each job the token.
  const needed = named.filter((name) => !name.startsWith('GITHUB_') && name !== STATE_KEY);
  const schedules = triggersIn({ cwd: root }).flatMap(({ schedule }) => schedule ?? []);
  const text = actionsFile({
    source,
    schedules,
    secrets: [...new Set([STATE_KEY, ...keys, ...needed])],
    folder: relative(top, root),
  });
  const isEdited = before !== undefined && before !== text && !isGenerated(before);
  if (isEdited && ask(top, 'status', '--porcelain', '--', ACTIONS_FILE)) {
    throw new HeddleError(
      'RUN-011',
      `${ACTIONS_FILE} has changes that are not committed, and would lose them. Commit them first.`,
    );
  }
  mkdirSync(dirname(file), { recursive: true });
  if (before !== text) writeFileSync(file, text);
  const todo = [
    `Add the secret ${STATE_KEY}, and keep a copy, with which you can read the runs. "openssl rand -hex 32" makes one.`,
    `Add your model's key as a secret, such as ${keys[0]}${needed.length > 0 ? `, and these too: ${needed.join(', ')}` : ''}.`,
    ...(source
      ? []
      : [
          "Add the variable HEDDLE_PACKAGE, with git+URL#COMMIT of Heddle or its tarball's URL. Or give that to --from.",
        ]),
    'Turn on "Allow GitHub Actions to create and approve pull requests", under Settings, Actions, General.',
    `Commit ${ACTIONS_FILE} to the default branch, and write "@@architect WHAT YOU WANT" in an issue.`,
  ];
  return { written: before === text ? [] : [relative(root, file)], todo };
}
