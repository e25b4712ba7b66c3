// The servers that a cluster and two of the peers need, on loopback. Each gives its variables, or throws with what is missing.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { temporaryFolder } from '../lib/scratch.js';

const NOBODY = 65534;
const DEBIAN_POSTGRES = '/usr/lib/postgresql';

function find(name, fix, elsewhere = []) {
  const paths = [...elsewhere, ...process.env.PATH.split(path.delimiter)].map((folder) => path.join(folder, name));
  const found = paths.find((each) => fs.existsSync(each));
  if (!found) throw new Error(`it needs ${fix}`);
  return found;
}

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** `probe` is a command that succeeds once the server is ready. */
async function start([program, ...args], [prober, ...probe], options) {
  const server = spawn(program, args, { stdio: 'ignore', ...options });
  const exited = once(server, 'exit');
  process.once('exit', () => server.kill('SIGINT'));
  for (let tries = 0; (await once(spawn(prober, probe, { stdio: 'ignore', ...options }), 'exit'))[0] !== 0; tries++) {
    if (server.exitCode !== null || tries > 100) throw new Error(`${program} did not start`);
    await sleep(200);
  }
  return (signal) => server.kill(signal) && exited;
}

/** After `stop`, `start` brings it back on the same port with the same data. */
async function serve(command, probe, options, variables) {
  let end = await start(command, probe, options);
  return {
    variables,
    folder: options.cwd,
    stop: (signal = 'SIGINT') => end(signal),
    async start() {
      end = await start(command, probe, options);
    },
  };
}

export async function postgres() {
  const versions = fs.existsSync(DEBIAN_POSTGRES) ? fs.readdirSync(DEBIAN_POSTGRES) : [];
  const folders = versions.map((version) => `${DEBIAN_POSTGRES}/${version}/bin`);
  const program = (name) => find(name, 'PostgreSQL', folders);
  const cwd = temporaryFolder();
  // It refuses to run as root.
  const options = process.getuid() === 0 ? { cwd, uid: NOBODY, gid: NOBODY } : { cwd };
  if (options.uid) fs.chownSync(cwd, NOBODY, NOBODY);
  execFileSync(program('initdb'), ['--no-sync', '-A', 'trust', '-U', 'bench', '-D', 'data'], options);
  const port = String(await freePort());
  const at = ['-h', '127.0.0.1', '-p', port];
  return serve([program('postgres'), '-D', 'data', '-k', cwd, ...at], [program('pg_isready'), ...at], options, {
    POSTGRES: `postgresql://bench@127.0.0.1:${port}/postgres`,
  });
}

export async function temporal() {
  const program = find('temporal', "Temporal's command on the PATH");
  const SHARED = temporaryFolder();
  const port = String(await freePort());
  const TEMPORAL = `127.0.0.1:${port}`;
  const start = [
    'server',
    'start-dev',
    '--headless',
    '--ip',
    '127.0.0.1',
    '--port',
    port,
    '--db-filename',
    'temporal.db',
  ];
  const probe = ['operator', 'namespace', 'describe', '--namespace', 'default', '--address', TEMPORAL];
  const options = { cwd: SHARED, env: { HOME: SHARED, TEMPORAL_VERSION_CHECK_DISABLED: '1' } };
  return serve([program, ...start], [program, ...probe], options, { TEMPORAL, SHARED });
}
