// esbuild splits the code at each `import()`, so every module exists once and a command loads only what it uses. Each
// piece then becomes a function that bin/load.js runs.
import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, version } from 'esbuild';
import { scriptOf, TARGET } from './script.js';

/** Like our own modules, these libraries do nothing on import but define their exports. */
const INERT = /^(?!.*node_modules)|node_modules\/(@cfworker\/json-schema|js-yaml|picomatch)\//;
const APART = 'apart.';
const RECIPE = ['bundle.js', 'script.js'].map((name) => readFileSync(new URL(name, import.meta.url))).join() + version;

/** A package that stays outside may be an ES module, so the loader has to know that it was asked for by `import()`. */
function markImports(external) {
  const filter = new RegExp(`^(${external.join('|')})(/|$)`);
  const mark = ({ kind, path }) => ({ external: true, path: kind === 'dynamic-import' ? `import:${path}` : path });
  return { name: 'external', setup: (plugin) => plugin.onResolve({ filter }, mark) };
}

/** `createRequire`, since importing CommonJS would have Node scan it for its exports first. */
function moduleFor(name, exports) {
  const load = "process.getBuiltinModule('module').createRequire(import.meta.url)('../../bin/load.js')";
  return `export const { ${exports.join(', ')} } = ${load}('${name}');\n`;
}

/**
 * Gives the files of dist/lib, each after those that it needs, and esbuild's account of what went into them. Each module
 * of `apart` is kept out of its importers' pieces, which esbuild does for whatever an entry point of its own reaches.
 */
export async function bundle(root, entryPoints, external, apart = []) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints: { ...entryPoints, ...Object.fromEntries(apart.map((path, at) => [`${APART}${at}`, path])) },
    outdir: 'dist/lib',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: TARGET,
    legalComments: 'none',
    plugins: [markImports(external)],
    // A piece's name has the hash of its text and of how it is converted, so one that is there need not be made again.
    banner: { js: `// ${hash('sha1', RECIPE)}` },
    metafile: true,
    write: false,
    logLevel: 'error',
  }).catch(() => process.exit(1));

  const pieces = outputFiles
    .map(({ path, text }) => ({ name: basename(path, '.js'), text }))
    .filter(({ name }) => !name.startsWith(APART));
  const inputsOf = (name) => Object.keys(metafile.outputs[`dist/lib/${name}.js`].inputs);
  const areInert = new Map(pieces.map(({ name }) => [name, inputsOf(name).every((path) => INERT.test(path))]));
  const isEntry = ({ name }) => Object.hasOwn(entryPoints, name);
  const scripts = await Promise.all(
    pieces
      .toSorted((a, b) => isEntry(a) - isEntry(b))
      .map(async (piece) => {
        const file = join(root, `dist/lib/${piece.name}.cjs`);
        const isKnown = !isEntry(piece) && existsSync(file);
        return [basename(file), isKnown ? readFileSync(file) : await scriptOf(piece.text, areInert)];
      }),
  );
  const modules = Object.keys(entryPoints).map((name) => [
    `${name}.js`,
    moduleFor(name, metafile.outputs[`dist/lib/${name}.js`].exports),
  ]);
  return { files: Object.fromEntries([...scripts, ...modules]), metafile };
}
