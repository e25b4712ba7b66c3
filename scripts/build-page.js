// Bundles the web page into dist/page. `scripts/build.js` calls it, and it runs by itself too.
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { noticesFor } from './build/notices.js';
import { publish } from './build/publish.js';

const root = fileURLToPath(new URL('..', import.meta.url));

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: ['ui/main.tsx', 'ui/page.css'],
  entryNames: 'page',
  outdir: 'dist/page',
  bundle: true,
  minify: true,
  format: 'esm',
  target: ['chrome123', 'firefox121', 'safari17.5'],
  legalComments: 'none',
  metafile: true,
  write: false,
  logLevel: 'error',
}).catch(() => process.exit(1));

publish(join(root, 'dist/page'), {
  ...Object.fromEntries(outputFiles.map(({ path, contents }) => [basename(path), contents])),
  ...Object.fromEntries(['index.html', 'icon.svg'].map((name) => [name, readFileSync(join(root, 'ui', name))])),
  'THIRD-PARTY-NOTICES.txt': noticesFor(root, [metafile]),
});
