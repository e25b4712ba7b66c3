// Runs the generated Actions file's steps as a fresh runner would. Its `run:` lines are real, and its actions are not.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const HEDDLE = fileURLToPath(new URL('../../bin/heddle.js', import.meta.url));
const CLOCK = fileURLToPath(new URL('clock.cjs', import.meta.url));

/** `context` has the value of each expression. `flags` are added to the last step's line, as a user might add them. */
export async function runJob({ steps, top, remote, variables, context, flags = '', isCached = true, onStart }) {
  const machine = fs.mkdtempSync(path.join(top, 'runner-'));
  const [workspace, home, temp, bin] = ['work', 'home', 'temp', 'bin'].map((name) => path.join(machine, name));
  for (const folder of [home, temp, bin]) fs.mkdirSync(folder);
  fs.writeFileSync(path.join(bin, 'sudo'), '#!/bin/sh\necho "A test installs nothing: $*" >&2\nexit 1\n', {
    mode: 0o755,
  });
  const base = {
    PATH: `${bin}:${path.dirname(process.execPath)}:/usr/bin:/bin`,
    HOME: home,
    RUNNER_TEMP: temp,
    ...variables,
  };
  const filled = (value) => value.replaceAll(/\$\{\{ (.*?) \}\}/g, (_, name) => context[name] ?? '');
  let result;
  for (const step of steps) {
    if (step.uses?.startsWith('actions/checkout@')) {
      execFileSync('git', ['clone', '-q', '--depth=1', `file://${remote}`, workspace], { env: base });
    } else if (step.uses?.startsWith('actions/cache/restore@') && isCached) {
      const folder = path.join(step.with.path.replace(/\$\{\{ runner.temp \}\}/, temp), 'node_modules/.bin');
      fs.mkdirSync(folder, { recursive: true });
      fs.symlinkSync(HEDDLE, path.join(folder, 'heddle'));
    } else if (step.run && !(step.if && isCached)) {
      const isLast = step === steps.at(-1);
      const own = Object.entries(step.env ?? {}).map(([name, value]) => [name, filled(value)]);
      const env = { ...base, ...Object.fromEntries(own), ...(isLast && { NODE_OPTIONS: `--require ${CLOCK}` }) };
      const line = isLast
        ? `${step.run.replace(flags.includes('--minutes') ? /--minutes \d+/ : '', '')} ${flags}`
        : step.run;
      const cwd = path.join(workspace, step['working-directory'] ?? '');
      const child = spawn('bash', ['-e', '-c', line], { cwd, env, stdio: ['ignore', 'pipe', 'pipe'] });
      onStart(child);
      const [stdout, stderr, [exit]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, 'close'),
      ]);
      result = { exit, stdout, stderr };
      if (exit !== 0) break;
    }
  }
  fs.rmSync(machine, { recursive: true, force: true, maxRetries: 5 });
  return result;
}
