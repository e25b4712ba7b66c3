// esbuild splits the code at each `import()`, so every module exists once and a command loads only what it uses. Each
// piece then becomes a function that bin/load.js runs.
import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, transform, version } from 'esbuild';

const TARGET = 'node20.19';

/** A package that stays outside may be an ES module, so the loader has to know that it was asked for by `import()`. */
function markImports(external) {
  const filter = new RegExp(`^(${external.join('|')})(/|$)`);
  const mark = ({ kind, path }) => ({ external: true, path: kind === 'dynamic-import' ? `import:${path}` : path });
  return { name: 'external', setup: (plugin) => plugin.onResolve({ filter }, mark) };
}

async function scriptOf(text) {
  const { code } = await transform(text, {
    format: 'cjs',
    target: TARGET,
    supported: { 'dynamic-import': false },
    define: { 'import.meta': '__importMeta' },
    minifyWhitespace: true,
  });
  return `'use strict';(function (module, require, __importMeta) {\n${code}})\n`;
}

/** `createRequire`, since importing CommonJS would have Node scan it for its exports first. */
function moduleFor(name, exports) {
  const load = "process.getBuiltinModule('module').createRequire(import.meta.url)('../../bin/load.js')";
  return `export const { ${exports.join(', ')} } = ${load}('${name}');\n`;
}

/** Gives the files of dist/lib, each after those that it needs, and esbuild's account of what went into them. */
export async function bundle(root, entryPoints, external) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: root,
    entryPoints,
    outdir: 'dist/lib',
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: TARGET,
    legalComments: 'none',
    plugins: [markImports(external)],
    // A piece's name has the hash of its text and of how it is converted, so one that is there need not be made again.
    banner: { js: `// ${hash('sha1', readFileSync(new URL(import.meta.url)))} ${version}` },
    metafile: true,
    write: false,
    logLevel: 'error',
  }).catch(() => process.exit(1));

  const pieces = outputFiles.map(({ path, text }) => ({ name: basename(path, '.js'), text }));
  const isEntry = ({ name }) => Object.hasOwn(entryPoints, name);
  const scripts = await Promise.all(
    pieces
      .toSorted((a, b) => isEntry(a) - isEntry(b))
      .map(async (piece) => {
        const file = join(root, `dist/lib/${piece.name}.cjs`);
        const isKnown = !isEntry(piece) && existsSync(file);
        return [basename(file), isKnown ? readFileSync(file) : await scriptOf(piece.text)];
      }),
  );
  const modules = Object.keys(entryPoints).map((name) => [
    `${name}.js`,
    moduleFor(name, metafile.outputs[`dist/lib/${name}.js`].exports),
  ]);
  return { files: Object.fromEntries([...scripts, ...modules]), metafile };
}
