import { execFile } from 'node:child_process';
import type { Service } from '../../engine/ports.ts';
import { HeddleError } from '../../program/errors.ts';
import type { Settings } from '../../program/settings.ts';
import { isExecutable, systemProgram } from '../programs.ts';
import type { Env } from '../site.ts';
import { isolation } from './isolation.ts';
import type { Mount } from './mounts.ts';
import type { Proxy } from './proxy.ts';
import { needsSandbox, type Rules, requireMountable } from './rules.ts';

/** One command, as a sandbox is given it. */
export interface Job {
  command: Service;
  argv: string[];
  cwd: string;
  /** From the engine's environment. */
  inherited: Record<string, string>;
  /** The command's own. */
  env: Record<string, string>;
  rules: Rules;
  mounts: Mount[];
  proxy?: Proxy;
}

export type Sandbox =
  | { state: 'on'; kind: 'bubblewrap' | 'seatbelt'; program: string; detail: string }
  | { state: 'off' | 'missing'; detail: string };

const SEATBELT = '/usr/bin/sandbox-exec';
const OR_OFF = 'On a disposable machine, "sandbox: off" in .heddle/config.yaml runs commands without one.';
const trials = new Map<string, Promise<string | undefined>>();

/** The sandbox that is installed, which may yet turn out not to work here. */
export function installedSandbox(settings: Pick<Settings, 'sandbox'>, env: Env): Sandbox {
  if (settings.sandbox === 'off') {
    return {
      state: 'off',
      detail: 'The sandbox is off ("sandbox: off" in the config): every command runs with your rights.',
    };
  }
  if (process.platform === 'darwin' && isExecutable(SEATBELT)) {
    return { state: 'on', kind: 'seatbelt', program: SEATBELT, detail: 'Seatbelt, through sandbox-runtime' };
  }
  const program = process.platform === 'linux' ? systemProgram('bwrap', env) : undefined;
  if (program) return { state: 'on', kind: 'bubblewrap', program, detail: `bubblewrap (${program})` };
  const fix =
    process.platform === 'linux' ? 'Install it, as with "sudo apt install bubblewrap socat".' : 'It needs Linux.';
  return { state: 'missing', detail: `There is no sandbox: bubblewrap was not found. ${fix}` };
}

/** The sandbox's state in words, for where a command could also run without one. */
export function withAdvice({ state, detail }: Sandbox): string {
  return state === 'missing' ? `${detail} ${OR_OFF}` : detail;
}

/** Gives what went wrong, if anything did. */
function trial(program: string): Promise<string | undefined> {
  const options =
    program === SEATBELT
      ? ['-p', '(version 1) (allow default)']
      : [
          ...isolation(true),
          '--json-status-fd',
          '1',
          '--unshare-net',
          '--ro-bind',
          '/',
          '/',
          '--dev',
          '/dev',
          '--proc',
          '/proc',
        ];
  return new Promise((resolve) => {
    execFile(program, [...options, '/bin/sh', '-c', ':'], { env: {}, timeout: 20_000 }, (error, _, stderr) =>
      resolve(error ? stderr.trim() || `it ended with ${error.code ?? error.signal}` : undefined),
    );
  });
}

/** Finds the sandbox by trying it, once for each process. */
export async function sandboxState(settings: Pick<Settings, 'sandbox'>, env: Env): Promise<Sandbox> {
  const sandbox = installedSandbox(settings, env);
  if (sandbox.state !== 'on') return sandbox;
  if (!trials.has(sandbox.program)) trials.set(sandbox.program, trial(sandbox.program));
  const problem = await trials.get(sandbox.program);
  if (problem === undefined) return sandbox;
  const fix =
    'It needs user namespaces: Ubuntu 24.04 allows them by an AppArmor profile, and a container by its options.';
  const detail = `There is no sandbox: ${sandbox.kind} does not work here (${problem}).`;
  return { state: 'missing', detail: [detail, ...(sandbox.kind === 'bubblewrap' ? [fix] : [])].join(' ') };
}

export function needsProxy({ net }: Rules, command: Pick<Service, 'agent'>): boolean {
  return net !== true && net.length + (command.agent?.ports?.length ?? 0) > 0;
}

/** Throws `SEC-006` where this machine cannot hold a command to its rules. */
export function requireEnforceable(sandbox: Sandbox, command: Omit<Service, 'argv'>, rules: Rules, env: Env): void {
  if (sandbox.state === 'off') return;
  if (sandbox.state !== 'on') {
    if (!needsSandbox(rules)) return;
    const what =
      rules.origin === 'model'
        ? 'What a model chose runs only in a sandbox'
        : 'Only a sandbox can hold a command to "permits"';
    throw new HeddleError('SEC-006', `${what}. ${withAdvice(sandbox)}`);
  }
  requireMountable(command);
  if (sandbox.kind === 'bubblewrap' && needsProxy(rules, command) && !systemProgram('socat', env)) {
    const fix = 'Install it, as with "sudo apt install socat", or make "net" true or empty.';
    throw new HeddleError('SEC-006', `Holding a command to a list of hosts takes socat, which was not found. ${fix}`);
  }
}
