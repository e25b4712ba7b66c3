// Bundles the command and the library into dist/lib, and writes the library's declarations into dist/types.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const outdir = join(root, 'dist/lib');
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const HOUR_MS = 3_600_000;

const { outputFiles } = await build({
  absWorkingDir: root,
  entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts' },
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  external: Object.keys(dependencies),
  // Bundled CommonJS libraries call `require` for Node's own modules.
  banner: { js: "var require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
  write: false,
  logLevel: 'error',
}).catch(() => process.exit(1));

// A run under way loads chunks as it needs them, so files are replaced whole and old ones stay for a while.
mkdirSync(outdir, { recursive: true });
for (const name of readdirSync(outdir)) {
  const written = statSync(join(outdir, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (written < Date.now() - HOUR_MS) rmSync(join(outdir, name), { force: true });
}
const isEntry = ({ path }) => /[\\/](cli|index)\.js$/.test(path);
for (const { path, contents } of outputFiles.toSorted((a, b) => isEntry(a) - isEntry(b))) {
  writeFileSync(`${path}.${process.pid}`, contents);
  renameSync(`${path}.${process.pid}`, path);
}

if (!process.argv.includes('--no-types')) {
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '-p', 'tsconfig.types.json'], { cwd: root, stdio: 'inherit' });
}
