// Installs the dependencies if they are missing, then builds, so that `npm run demo` and `npm test` need nothing first.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const installed = existsSync(new URL('../node_modules/.package-lock.json', import.meta.url));
if (!installed)
  console.error('Installing the dependencies. SQLite may have to be compiled, which takes a minute or two.');
// `npm ci` ends with the `prepare` script, which builds.
const args = installed ? ['run', '--silent', 'build'] : ['ci', '--no-audit', '--no-fund', '--loglevel=error'];
process.exitCode = spawnSync(process.execPath, [process.env.npm_execpath, ...args], { stdio: 'inherit' }).status ?? 1;
