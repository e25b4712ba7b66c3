import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { NO_PERMITS, narrow, USER_AUTHORITY } from '../program/authority.ts';
import { DEFAULT_SETTINGS } from '../program/settings.ts';
import { systemProgram } from './programs.ts';
import { sandboxState } from './sandbox/sandbox.ts';
import { openWorkspace } from './workspace.ts';

const sandbox = await sandboxState(DEFAULT_SETTINGS, process.env);
export const noSandbox = sandbox.state !== 'on';
export const noBubblewrap = noSandbox || sandbox.kind !== 'bubblewrap';
export const noHostLists = noBubblewrap || !systemProgram('socat', process.env);

export const permitting = (permits, above = USER_AUTHORITY) =>
  narrow(above, { permits: { ...NO_PERMITS, ...permits } });
export const allowing = (allow) =>
  narrow(USER_AUTHORITY, { allow: { net: [], read: [], write: [], env: [], ...allow } });
export const byModel = (authority = USER_AUTHORITY) => narrow(authority, { origin: 'model' });

/** A git repository, a user's home and a state folder side by side. A sandbox's own /tmp would hide every escape. */
export function scratch({ files = {}, env: extra = {}, settings = {}, under = '/var/tmp', ...site } = {}) {
  const base = fs.realpathSync(fs.mkdtempSync(`${under}/heddle-workspace-`));
  onTestFinished(() => fs.rmSync(base, { recursive: true, force: true, maxRetries: 3 }));
  const [root, user, home] = ['projèct', 'user', 'state'].map((name) => join(base, name));
  for (const folder of [root, user, home]) fs.mkdirSync(folder);
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: user, ...extra };
  const at = (path) => join(root, path);
  const write = (path, content = '', mode = 0o644) => {
    fs.mkdirSync(dirname(at(path)), { recursive: true });
    fs.writeFileSync(at(path), content, { mode });
  };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
      cwd: root,
      env: { HOME: user, PATH: process.env.PATH },
      encoding: 'utf8',
    }).trim();
  for (const [path, content] of Object.entries(files)) write(path, content, path.endsWith('.sh') ? 0o755 : 0o644);
  const options = {
    root,
    home,
    env,
    run: 'r1',
    secrets: [],
    agentWrites: false,
    settings: { ...DEFAULT_SETTINGS, ...settings },
    ...site,
  };
  const open = (more = {}) => openWorkspace({ ...options, ...more });
  let opened;
  const run = (argv, { signal = new AbortController().signal, separate, workspace, ...command } = {}) => {
    opened ??= open();
    const whole = { argv, authority: USER_AUTHORITY, timeoutMinutes: 0.5, key: 'key-1', ...command };
    return (workspace ?? opened).run(whole, { signal, separate });
  };
  return {
    ...options,
    base,
    user,
    at,
    write,
    git,
    open,
    run,
    sh: (script, command) => run(['sh', '-c', script], command),
    read: (path) => fs.readFileSync(at(path), 'utf8'),
    exists: (path) => fs.existsSync(at(path)),
    commit() {
      git('init', '-q', '-b', 'main');
      git('add', '-A');
      git('commit', '-qm', 'Start', '--allow-empty');
    },
  };
}

/** A server that answers `reached`, and counts its visitors. `where` is what `listen` takes. */
export async function serve(...where) {
  const server = http.createServer((_, response) => response.end('reached'));
  const state = { connections: 0, port: 0 };
  server.on('connection', () => state.connections++);
  await once(server.listen(...where), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  state.port = server.address().port;
  return state;
}

/** A command that prints the answer to a request with these options of `http.get`, or the error's code. */
export const requesting = (options) => [
  'node',
  '-e',
  `require('http').get(${JSON.stringify(options)}, (r) => r.pipe(process.stdout))
    .on('error', (e) => { console.log(e.message); process.exitCode = 1 })`,
];
