// Bundles the command and the library into dist/lib, and writes the library's declarations into dist/types.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { transformSync } from 'esbuild';
import { bundle } from './build/bundle.js';
import { metered } from './build/meter.js';
import { noticesFor } from './build/notices.js';
import { publish } from './build/publish.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const { dependencies, peerDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

/** Each becomes `dist/lib/NAME.js`, an ES module that can also start a process or a worker. */
const ENTRY_POINTS = {
  cli: 'src/cli/main.ts',
  schemas: 'src/language/json-schemas.ts',
  index: 'src/index.ts',
  'script-worker': 'src/javascript/worker.ts',
};

/** A short run or a help page needs these without the code that stands beside them, or that code without these. */
const APART = ['@cfworker/json-schema', 'src/program/glob.ts', 'src/check/interface.ts'];

/** What starting or continuing a run loads on demand. */
const USUAL = [
  'src/cli/commands/run.ts',
  'src/cli/commands/decide.ts',
  'src/cli/drive.ts',
  'src/project/project.ts',
  'src/project/runs/starting.ts',
  'src/project/runs/delivery.ts',
  'src/project/runs/requests.ts',
  'src/project/runs/stored.ts',
  'src/store/sqlite.ts',
];

const external = Object.keys({ ...dependencies, ...peerDependencies });
const code = await bundle(root, ENTRY_POINTS, external, { apart: APART, usual: USUAL });
const quickjs = readFileSync(new URL(import.meta.resolve('@jitl/quickjs-wasmfile-release-sync/wasm')));
publish(join(root, 'dist/lib'), {
  'THIRD-PARTY-NOTICES.txt': noticesFor(root, [code.metafile]),
  'quickjs.wasm': quickjs,
  'quickjs-metered.wasm': metered(quickjs),
  // Temporal's SDK bundles this one itself, with the runtime of the version that is installed.
  'temporal-workflows.js': transformSync(readFileSync(join(root, 'src/cluster/workflows.ts')), { loader: 'ts' }).code,
  ...code.files,
});

const { jsonSchemaOf } = await import(new URL('../dist/lib/schemas.js', import.meta.url).href);
const schemaFile = (kind) => [`${kind}.json`, `${JSON.stringify(jsonSchemaOf(kind), null, 2)}\n`];
publish(join(root, 'dist/schemas'), Object.fromEntries(['workflow', 'config', 'test'].map(schemaFile)));

if (!process.argv.includes('--no-types')) {
  await import('./build-page.js');
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '-p', 'tsconfig.types.json'], { cwd: root, stdio: 'inherit' });
}
