import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';

export const PACKAGE = fileURLToPath(new URL('..', import.meta.url));

/** Tests that need the sandbox are skipped where there is none. */
export const hasSandbox =
  process.platform === 'darwin' || spawnSync('bwrap', ['--unshare-all', '--dev-bind', '/', '/', 'true']).status === 0;

/**
 * A git repository with its own home folders, removed when the test ends. A key of `files` with no dot or slash is a
 * workflow's name. It is not under /tmp, which the sandbox replaces.
 */
export function scratch(files: Record<string, string> = {}, moreEnv: Record<string, string> = {}) {
  const top = fs.realpathSync(fs.mkdtempSync('/var/tmp/heddle-test-'));
  const [dir, home, bin] = ['project', 'home', 'bin'].map((name) => path.join(top, name));
  for (const folder of [path.join(dir, '.heddle'), home, bin]) fs.mkdirSync(folder, { recursive: true });
  fs.symlinkSync(process.execPath, path.join(bin, 'node'));
  for (const name of ['heddle', 'wf']) fs.symlinkSync(path.join(PACKAGE, 'bin', `${name}.js`), path.join(bin, name));
  fs.writeFileSync(path.join(home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  const env = {
    PATH: `${bin}:/usr/local/bin:/usr/bin:/bin`,
    HOME: home,
    HEDDLE_HOME: path.join(top, 'state'),
    LANG: 'C.UTF-8',
    ...moreEnv,
  };
  const children = [];
  onTestFinished(() => {
    for (const child of children) child.kill('SIGKILL');
    fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 });
  });

  const at = (name) => path.resolve(dir, /[./]/.test(name) ? name : `.heddle/workflows/${name}.yaml`);
  const project = {
    top,
    dir,
    env,
    /** For `openProject`. */
    options: { cwd: dir, env },
    exists: (name) => fs.existsSync(at(name)),
    read: (name) => fs.readFileSync(at(name), 'utf8'),
    write(name, content) {
      fs.mkdirSync(path.dirname(at(name)), { recursive: true });
      fs.writeFileSync(at(name), content, { mode: name.endsWith('.sh') ? 0o755 : 0o644 });
    },
    git: (...args) => execFileSync('git', args, { cwd: dir, env, encoding: 'utf8' }),
    /** The flags that pass scripted answers. */
    answers(answers) {
      const file = path.join(fs.mkdtempSync(path.join(top, 'answers-')), 'answers.json');
      fs.writeFileSync(file, JSON.stringify(answers));
      return ['--answers', file];
    },
    /** Starts `heddle`, `wf` or any other program in the project. */
    start(program, ...args) {
      const child = spawn(program, args, { cwd: dir, env, stdio: ['ignore', 'pipe', 'pipe'] });
      children.push(child);
      return child;
    },
    async exec(program, ...args) {
      const child = project.start(program, ...args);
      const [stdout, stderr, [exit]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'close'),
      ]);
      return { exit, stdout, stderr };
    },
    /** Runs `heddle … --json`, and gives the fields of its document with its `exit` and `stderr`. */
    async heddle(...args) {
      const { exit, stdout, stderr } = await project.exec('heddle', ...args, '--json');
      if (!stdout) throw new Error(`heddle ${args.join(' ')} printed nothing, and said: ${stderr}`);
      return Object.assign(JSON.parse(stdout), { exit, stderr });
    },
  };
  for (const [name, content] of Object.entries({ 'README.md': 'Scratch.\n', ...files })) project.write(name, content);
  project.git('init', '-q', '-b', 'main');
  project.git('add', '-A');
  project.git('commit', '-qm', 'Start');
  return project;
}

export async function until(condition: () => unknown) {
  for (const deadline = Date.now() + 30_000; !(await condition()); await sleep(20)) {
    if (Date.now() > deadline) throw new Error(`Never became true: ${String(condition)}`);
  }
}
