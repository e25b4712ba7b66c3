// Installs the real counterparts, then runs this suite where there is no network but loopback.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));
const VERSIONS = {
  '@agentclientprotocol/claude-agent-acp': '0.117.1',
  '@agentclientprotocol/codex-acp': '2.14.1',
  '@google/gemini-cli': '0.72.0',
  '@modelcontextprotocol/inspector': '2.19.0',
  '@modelcontextprotocol/server-everything': '2026.8.31',
};
const LEAST_NODE = 22;
const FOLDER = path.join(PACKAGE, 'node_modules/.cache/heddle-interop');

/** Claude's adapter and the Inspector need a newer Node than Heddle does. */
function nodeFolder() {
  if (Number.parseInt(process.versions.node) >= LEAST_NODE) return path.dirname(process.execPath);
  const prefix = path.join(FOLDER, 'node');
  if (!fs.existsSync(path.join(prefix, 'bin/node'))) {
    execFileSync('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', `nodejs>=${LEAST_NODE}`]);
  }
  return path.join(prefix, 'bin');
}

/** Installs the real counterparts, once, and gives the PATH on which they are found. */
function installPeers() {
  const stamp = path.join(FOLDER, 'installed');
  const wanted = JSON.stringify({ private: true, dependencies: VERSIONS });
  fs.mkdirSync(FOLDER, { recursive: true });
  if (!fs.existsSync(stamp) || fs.readFileSync(stamp, 'utf8') !== wanted) {
    fs.writeFileSync(path.join(FOLDER, 'package.json'), wanted);
    execFileSync('npm', ['install', '--prefix', FOLDER, '--ignore-scripts', '--no-audit', '--loglevel=error']);
    fs.writeFileSync(stamp, wanted);
  }
  return [nodeFolder(), path.join(FOLDER, 'node_modules/.bin')].join(':');
}

const env = { NO_COLOR: '1', PATH: '/usr/local/bin:/usr/bin:/bin', HEDDLE_TEST_PEERS: installPeers() };
const vitest = ['node_modules/vitest/vitest.mjs', 'run', '-c', 'vitest.suites.config.ts', 'test/interop'];
const offline = '--unshare-net --unshare-pid --die-with-parent --dev-bind / / --proc /proc'.split(' ');
const argv = [...offline, process.execPath, ...vitest, ...process.argv.slice(2)];
const { status, error } = spawnSync('bwrap', argv, { cwd: PACKAGE, env, stdio: 'inherit' });
if (error) console.error('This suite needs Linux, with bubblewrap and socat.');
process.exitCode = status ?? 1;
