// Runs the modules of dist/lib, for the command and the library alike. Node's own loader takes longer to resolve and
// compile them than most commands take to work, so this one keeps each module's bytecode in a file beside it. Whoever
// can write there can already replace the code; where nobody can, the modules are compiled each time.
const fs = require('node:fs');
const path = require('node:path');
const { Script } = require('node:vm');

const FOLDER = path.join(__dirname, '../dist/lib/');
const CACHE_SUFFIX = `.${process.version}-${process.arch}.cache`;
/** The build puts these before a package that is asked for by `import()`, and a module that need not run yet. */
const [IMPORTED, LATER] = ['import:', 'later:'];
/** These take a while to load, and most commands never get as far as calling them. */
const SLOW_BUILTINS = ['node:child_process', 'node:crypto', 'node:fs/promises', 'node:os', 'node:timers/promises'];

/** The files that have been compiled, the pieces that those hold, and the pieces that have run. */
const [files, pieces, modules] = [[], new Map(), new Map()];
const resolved = new Map();
let isCacheBehind = false;
/** V8 is done with a cache once it has compiled the script, so all files are read into the same memory. */
let room = Buffer.allocUnsafeSlow(1 << 21);

/** Reads a file into `room` from `start` on, and gives where it ends. */
function readInto(start, filename) {
  const fd = fs.openSync(filename);
  try {
    for (let end = start; ; ) {
      if (end === room.length) room = Buffer.concat([room], 2 * end);
      const count = fs.readSync(fd, room, end, room.length - end, null);
      if (count === 0) return end;
      end += count;
    }
  } finally {
    fs.closeSync(fd);
  }
}

function readSource(filename) {
  try {
    return readInto(0, filename);
  } catch (cause) {
    if (cause.code !== 'ENOENT') throw cause;
    throw new Error(`${filename} is missing: Heddle is not built, or was replaced while it ran`, { cause });
  }
}

/**
 * V8 checks neither that bytecode is whole nor that it is of this source. So a cache holds the source and then two copies
 * of the bytecode, which are quicker to compare than anything is to hash before node:crypto has loaded.
 */
function readCache(filename, sourceBytes) {
  try {
    const end = readInto(sourceBytes, filename + CACHE_SUFFIX);
    const start = 2 * sourceBytes;
    const middle = (start + end) >>> 1;
    const areAlike = (from, half, to) => room.compare(room, from, half, half, to) === 0;
    const isSound = start < middle && areAlike(0, sourceBytes, start) && areAlike(start, middle, end);
    return isSound ? room.subarray(start, middle) : undefined;
  } catch {
    return undefined;
  }
}

/** Only what has run has bytecode. A process that met a new module went new ways in the others too, so all are saved. */
function writeCaches() {
  const draft = `${FOLDER}${Math.random().toString(36).slice(2)}.draft`;
  try {
    fs.accessSync(FOLDER, fs.constants.W_OK);
    for (const { filename, source, script } of files) {
      const data = script.createCachedData();
      fs.writeFileSync(draft, Buffer.concat([Buffer.from(source), data, data]), { flag: 'wx', mode: 0o644 });
      fs.renameSync(draft, filename + CACHE_SUFFIX);
    }
  } catch {
    if (fs.existsSync(draft)) fs.rmSync(draft, { force: true });
  }
}

/**
 * An empty object that inherits a module's exports once something is first read from it. A library may list the
 * keys of a built-in, so those are copied as well.
 */
function standInFor(specifier, fetch, copies = false) {
  const get = (_, key) => {
    const exports = fetch(specifier);
    if (copies) Object.defineProperties(standIn, Object.getOwnPropertyDescriptors(exports));
    return Object.setPrototypeOf(standIn, exports)[key];
  };
  const standIn = Object.create(new Proxy({}, { get }));
  return standIn;
}

function exportsOf(specifier) {
  if (specifier.startsWith(LATER)) return standInFor(specifier.slice(LATER.length), resolve);
  if (specifier.startsWith('./')) return load(specifier.slice(2, -'.js'.length));
  return SLOW_BUILTINS.includes(specifier) ? standInFor(specifier, require, true) : require(specifier);
}

/** Stands for both `require` and `import()`. What Node has to import comes back as something to await. */
function resolve(specifier) {
  if (!specifier.startsWith(IMPORTED) && !specifier.startsWith('file:')) {
    if (!resolved.has(specifier)) resolved.set(specifier, exportsOf(specifier));
    return resolved.get(specifier);
  }
  const imported = import(specifier.startsWith(IMPORTED) ? specifier.slice(IMPORTED.length) : specifier);
  // oxlint-disable-next-line unicorn/no-thenable
  return { then: imported.then.bind(imported) };
}

class ImportMeta {
  dirname = FOLDER;

  constructor(filename) {
    this.filename = filename;
  }

  get url() {
    return require('node:url').pathToFileURL(this.filename).href;
  }
}

function compile(filename) {
  const sourceBytes = readSource(filename);
  const source = room.toString('utf8', 0, sourceBytes);
  const cachedData = readCache(filename, sourceBytes);
  const script = new Script(source, { filename, cachedData });
  if (!cachedData || script.cachedDataRejected) isCacheBehind = true;
  files.push({ filename, source, script });
  for (const [name, piece] of Object.entries(script.runInThisContext())) pieces.set(name, piece);
}

function load(name) {
  if (modules.has(name)) return modules.get(name).exports;
  const filename = `${FOLDER}${name}.cjs`;
  if (!pieces.has(name)) compile(filename);
  const module = { exports: {} };
  pieces.get(name)(module, resolve, new ImportMeta(filename));
  modules.set(name, module);
  return module.exports;
}

process.once('exit', () => isCacheBehind && writeCaches());
module.exports = load;
