// Runs the modules of dist/lib, for the command and the library alike. Node's own loader takes longer to resolve and
// compile them than most commands take to work, so this one keeps each module's bytecode in a file beside it. Whoever
// can write there can already replace the code; where nobody can, the modules are compiled each time.
const fs = require('node:fs');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

const FOLDER = join(__dirname, '../dist/lib/');
const FOLDER_URL = pathToFileURL(FOLDER).href;
const CACHE_SUFFIX = `.${process.version}-${process.arch}.cache`;
/** The build puts this before a package that is asked for by `import()`. */
const IMPORTED = 'import:';
/** These are slow to load, and are loaded when something is first read from them. */
const DEFERRED = new Set(['node:child_process', 'node:crypto', 'node:fs/promises', 'node:os', 'node:timers/promises']);

const modules = new Map();
let isCacheBehind = false;

/** V8 checks neither that a cache is whole nor that it is of this source, so the file has the source, then it twice. */
function readCache(filename, source) {
  try {
    const bytes = fs.readFileSync(filename + CACHE_SUFFIX);
    const middle = (source.length + bytes.length) >>> 1;
    const data = bytes.subarray(source.length, middle);
    return source.equals(bytes.subarray(0, source.length)) && data.equals(bytes.subarray(middle)) ? data : undefined;
  } catch {
    return undefined;
  }
}

/** Only what has run has bytecode. A process that met a new module went new ways in the others too, so all are saved. */
function writeCaches() {
  const draft = `${FOLDER}${Math.random().toString(36).slice(2)}.draft`;
  try {
    fs.accessSync(FOLDER, fs.constants.W_OK);
    for (const { filename, source, script } of modules.values()) {
      const data = script.createCachedData();
      fs.writeFileSync(draft, Buffer.concat([source, data, data]), { flag: 'wx', mode: 0o644 });
      fs.renameSync(draft, filename + CACHE_SUFFIX);
    }
  } catch {
    if (fs.existsSync(draft)) fs.rmSync(draft, { force: true });
  }
}

function deferred(name) {
  let loaded;
  const forward = (trap) => [trap, (_, key) => Reflect[trap]((loaded ??= require(name)), key)];
  // A proxy may not call a property fixed that its empty target lacks.
  const getOwnPropertyDescriptor = (_, key) => {
    const found = Object.getOwnPropertyDescriptor(require(name), key);
    return found && { ...found, configurable: true };
  };
  return new Proxy({}, { ...Object.fromEntries(['get', 'has', 'ownKeys'].map(forward)), getOwnPropertyDescriptor });
}

/** Stands for both `require` and `import()`. What Node has to import comes back as something to await. */
function resolve(specifier) {
  if (specifier.startsWith('./')) return load(specifier.slice(2, -'.js'.length));
  if (DEFERRED.has(specifier)) return deferred(specifier);
  if (!specifier.startsWith(IMPORTED) && !specifier.startsWith('file:')) return require(specifier);
  const imported = import(specifier.startsWith(IMPORTED) ? specifier.slice(IMPORTED.length) : specifier);
  // oxlint-disable-next-line unicorn/no-thenable
  return { then: imported.then.bind(imported) };
}

function load(name) {
  if (modules.has(name)) return modules.get(name).exports;
  const filename = `${FOLDER}${name}.cjs`;
  const source = fs.readFileSync(filename);
  const cachedData = readCache(filename, source);
  const script = new Script(source.toString(), { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) isCacheBehind = true;
  const module = { filename, source, script, exports: {} };
  script.runInThisContext()(module, resolve, { url: `${FOLDER_URL}${name}.cjs`, filename, dirname: FOLDER });
  modules.set(name, module);
  return module.exports;
}

process.once('exit', () => isCacheBehind && writeCaches());
module.exports = load;
