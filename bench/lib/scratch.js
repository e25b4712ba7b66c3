import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const binOf = (name) => fileURLToPath(new URL(`../../bin/${name}.js`, import.meta.url));

const folders = [];
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(1));
process.once('exit', () => {
  for (const folder of folders) fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

/** A folder that is removed at exit. It is on a real disk, which /tmp may not be, and the sandbox replaces /tmp. */
export function temporaryFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync('/var/tmp/heddle-bench-'));
  folders.push(folder);
  return folder;
}

/** Runs Node to its end, and gives the wall time and the output. Any other exit status than `exit` throws. */
export function node(args, { exit = 0, ...options } = {}) {
  const start = performance.now();
  const child = spawnSync(process.execPath, args, { encoding: 'utf8', maxBuffer: Infinity, ...options });
  const ms = performance.now() - start;
  if (child.error) throw child.error;
  if (child.status !== exit) throw new Error(`node ${args.join(' ')}: ${child.stderr || child.stdout}`);
  return { ms, stdout: child.stdout, stderr: child.stderr };
}

/** A git repository with its own home folders. A key of `files` with no dot or slash is a workflow's name. */
export function scratch(files = {}, top = temporaryFolder()) {
  const [dir, home] = ['project', 'home'].map((name) => path.join(top, name));
  for (const folder of [path.join(dir, '.heddle'), home]) fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n');
  const env = { PATH: process.env.PATH, HOME: home, HEDDLE_HOME: path.join(top, 'state') };
  const options = { cwd: dir, env };
  const project = {
    top,
    dir,
    env,
    /** For `openProject`, and for `spawn`. */
    options,
    /** Anything but text is written as JSON, which is also YAML. */
    write(name, content) {
      const file = path.resolve(dir, /[./]/.test(name) ? name : `.heddle/workflows/${name}.yaml`);
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content));
    },
    git: (...args) => execFileSync('git', args, { ...options, encoding: 'utf8', maxBuffer: Infinity }),
    heddle: (args, more) => node([binOf('heddle'), ...args], { ...options, ...more }),
    wf: (args, more) => node([binOf('wf'), ...args], { ...options, ...more }),
  };
  for (const [name, content] of Object.entries({ 'README.md': 'Scratch.\n', ...files })) project.write(name, content);
  project.git('init', '-q', '-b', 'main');
  project.git('add', '-A');
  project.git('commit', '-qm', 'Start');
  return project;
}

const PEAK = fileURLToPath(new URL('peak.cjs', import.meta.url));

/** As `node`, with the process's peak memory as `peakMb`. */
export function nodeWithPeak(args, options) {
  const ran = node(['--require', PEAK, ...args], options);
  return { ...ran, peakMb: Number(/peak (\d+)\n$/.exec(ran.stderr)[1]) / 1024 };
}

/** An empty Node process, in milliseconds. A bare environment keeps it from loading extra certificates. */
export const emptyNode = () => node(['/dev/null'], { env: {} }).ms;

/** The bytes of all the files in a folder. */
export function bytesIn(folder, counts = () => true) {
  const entries = fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = entries.map((entry) => path.join(entry.parentPath, entry.name)).filter((file) => counts(file));
  return files.reduce((sum, file) => sum + fs.statSync(file).size, 0);
}
