// The size of an installed package: its own files, and its dependencies but for SQLite.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { report } from './lib/measure.js';
import { bytesIn } from './lib/scratch.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

function find(name, from) {
  const folder = join(from, 'node_modules', name);
  return existsSync(folder) ? folder : find(name, dirname(from));
}

const packages = new Set([root]);
for (const folder of packages) {
  const names = Object.keys(manifestOf(folder).dependencies ?? {});
  for (const name of names) if (name !== 'better-sqlite3') packages.add(find(name, folder));
}
packages.delete(root);

const folders = [...manifestOf(root).files.map((name) => join(root, name)), ...packages].filter(existsSync);
const outermost = folders.filter((folder) => !folders.some((other) => folder.startsWith(`${other}/`)));
// A checkout also has bytecode, and what earlier builds have left for the runs that were under way.
const lib = join(root, 'dist/lib');
const builtAt = statSync(join(lib, 'THIRD-PARTY-NOTICES.txt')).mtimeMs;
const isPacked = (file) => dirname(file) !== lib || (!file.endsWith('.cache') && statSync(file).mtimeMs >= builtAt);
const bytes = outermost.reduce((sum, folder) => sum + bytesIn(folder, isPacked), 0);
report({ what: 'The installed package, beyond better-sqlite3', value: bytes / 1e6, unit: 'MB', limit: 25 });
