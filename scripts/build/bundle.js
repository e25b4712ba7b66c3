// esbuild splits the code at each `import()`, so every module exists once and a command loads only what it uses. Each
// piece then becomes a function that bin/load.js runs.
import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, version } from 'esbuild';
import { fileOf, memberOf, membersIn, TARGET } from './script.js';

/** Like our own modules, these libraries do nothing on import but define their exports. */
const INERT = /^(?!.*node_modules)|node_modules\/(@cfworker\/json-schema|js-yaml|picomatch)\//;
const APART = 'apart.';
/** Below this many characters, opening a piece's own file and cache takes longer than reading it. */
const SMALL_PIECE = 8000;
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

/** The pieces that one imports, and those that they do. An `import()` counts only if it is of a `usual` module. */
function reachedFrom({ outputs }, name, usual) {
  const reached = new Set([`dist/lib/${name}.js`]);
  for (const piece of reached) {
    for (const { path, kind, external } of outputs[piece].imports) {
      if (!external && (kind === 'import-statement' || usual.includes(outputs[path].entryPoint))) reached.add(path);
    }
  }
  return Array.from(reached, (path) => basename(path, '.js'));
}

/** js-yaml builds the patterns of its writer on import, and a bundler cannot tell that unused ones may be left out. */
const UNUSED_PATTERNS = {
  name: 'patterns',
  setup: (plugin) =>
    plugin.onLoad({ filter: /js-yaml\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(
        /^(var \w+ = )(new RegExp\(.*\)|`.*`);$/gm,
        '$1/* @__PURE__ */ (() => $2)();',
      ),
    })),
};

/**
 * Gives the files of dist/lib, each after those that it needs, and esbuild's account of what went into them. Each module
 * of `apart` is kept out of its importers' pieces, which esbuild does for whatever an entry point of its own reaches. An
 * entry point's file also carries the small pieces on the way to the `usual` modules.
 */
export async function bundle(root, entryPoints, external, { apart = [], usual = [] } = {}) {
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
    plugins: [markImports(external), UNUSED_PATTERNS],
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
  const members = new Map(
    await Promise.all(
      pieces.map(async (piece) => {
        const file = join(root, `dist/lib/${piece.name}.cjs`);
        const isKnown = !isEntry(piece) && existsSync(file);
        return [piece.name, isKnown ? membersIn(readFileSync(file, 'utf8')) : await memberOf(piece, areInert)];
      }),
    ),
  );
  const carriedBy = (name) =>
    reachedFrom(metafile, name, usual).filter((other) => other !== name && members.get(other).length < SMALL_PIECE);
  const scripts = pieces
    .toSorted((a, b) => isEntry(a) - isEntry(b))
    .map((piece) => {
      const names = [piece.name, ...(isEntry(piece) ? carriedBy(piece.name) : [])];
      return [`${piece.name}.cjs`, fileOf(names.map((name) => members.get(name)))];
    });
  const modules = Object.keys(entryPoints).map((name) => [
    `${name}.js`,
    moduleFor(name, metafile.outputs[`dist/lib/${name}.js`].exports),
  ]);
  return { files: Object.fromEntries([...scripts, ...modules]), metafile };
}
