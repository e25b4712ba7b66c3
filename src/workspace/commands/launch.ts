import type { Service } from '../../engine/ports.ts';
import { type Failure, HeddleError, messageOf } from '../../program/errors.ts';
import type { Repository } from '../git/repository.ts';
import type { Masker } from '../mask.ts';
import { inBubblewrap } from '../sandbox/bubblewrap.ts';
import type { openGuard } from '../sandbox/guard.ts';
import { withWatches } from '../sandbox/protected-search.ts';
import { type Rules, rulesOf } from '../sandbox/rules.ts';
import { type Job, needsProxy, requireEnforceable, type Sandbox } from '../sandbox/sandbox.ts';
import { viewOf, withProgram } from '../sandbox/view.ts';
import type { Site } from '../site.ts';
import { admit, cannotStart } from './admission.ts';
import { inheritedEnv } from './environment.ts';
import { type HeadStart, headStart, rememberView } from './head-start.ts';
import { hintsFor } from './hints.ts';
import { inSharedSandbox, mayShareSandbox } from './reuse.ts';
import { holdInTurn } from './standing.ts';
import { type Plan, type Started, type Streams, supervise } from './supervisor.ts';

/** What all the commands of a run share. */
export interface Launcher {
  site: Site;
  withheld: Set<string>;
  masker: Masker;
  repository: Repository | undefined;
  guard: ReturnType<typeof openGuard>;
}

interface How extends Streams {
  /** It may use what an earlier command has left ready, and leave that for the next. */
  share?: boolean;
}

export interface Launched extends Started<{ violation?: Failure }> {
  hints(output: string, failed: boolean): string[];
}

async function planOf(sandbox: Sandbox, site: Site, job: Job): Promise<Plan> {
  if (sandbox.state === 'on') {
    if (sandbox.kind === 'bubblewrap') return inBubblewrap(sandbox.program, site, job);
    return (await import('../sandbox/seatbelt.ts')).inSeatbelt(site, job);
  }
  // A shell drops the variables whose names it could not use itself.
  const odd = Object.entries(job.env).filter(([name]) => !/^[a-z_]\w*$/i.test(name));
  const prefix = odd.length > 0 ? ['/usr/bin/env', '--', ...odd.map((entry) => entry.join('='))] : [];
  return { argv: [...prefix, ...job.argv], env: { ...job.inherited, ...job.env }, cwd: job.cwd };
}

async function start(sandbox: Sandbox, site: Site, job: Job, how: How): Promise<Started> {
  if (how.share && !how.stdin && sandbox.state === 'on' && mayShareSandbox(job)) {
    return inSharedSandbox(sandbox.program, site, job, how.separate);
  }
  const plan = await planOf(sandbox, site, job);
  const held = how.share && (await holdInTurn(site.run, plan, how));
  if (!held) return supervise(plan, how);
  const started = held.begin();
  if (job.rules.confined) rememberView(site, job);
  return started;
}

export function startFailure(name: string | undefined, reason: string): HeddleError {
  if (reason.includes('maximum number of arguments')) {
    return cannotStart(name, 'bubblewrap takes 9,000 arguments, its own included. Pass a long list through "stdin".');
  }
  const tooLong = /E2BIG|list too long/.test(reason);
  return cannotStart(name, tooLong ? 'an argument or a variable is too long. Pass it through "stdin".' : reason);
}

function rulesInTest(command: Service, sandbox: Sandbox): Rules {
  if (sandbox.state === 'on') return { ...rulesOf(command, true), confined: true, net: [], inTest: true };
  const fix = 'Give it an answer in the test, as {exit: 0, stdout: TEXT}.';
  throw new HeddleError('SEC-006', `A test runs a command only in a sandbox. ${fix} ${sandbox.detail}`);
}

/** A command that may run, still without its view, and the file of its program. */
export function admitted(
  { site, withheld }: Launcher,
  asked: Service,
  sandbox: Sandbox,
): { job: Job; program: string } {
  const command = site.copyOf ? { ...asked, secrets: [] } : asked;
  const rules = site.copyOf ? rulesInTest(command, sandbox) : rulesOf(command, site.agentWrites);
  const { argv, cwd, program } = admit(site, command);
  requireEnforceable(sandbox, command, rules, site.env);
  const inherited = { ...inheritedEnv(site, withheld, command, rules), PWD: cwd };
  return { job: { command, argv, cwd, inherited, env: command.env ?? {}, rules, mounts: [] }, program };
}

/** The one way by which any command starts, so the one place where its authority is enforced. */
export async function launch(launcher: Launcher, asked: Service, sandbox: Sandbox, how: How): Promise<Launched> {
  const { site, repository } = launcher;
  const { job, program } = admitted(launcher, asked, sandbox);
  const { command, rules } = job;
  const sandboxed = sandbox.state === 'on';
  let settle: (() => Failure | undefined) | undefined;
  let early: HeadStart | undefined;
  const finish = (): Failure | undefined => {
    job.proxy?.close();
    return settle?.();
  };
  try {
    if (sandboxed && rules.net !== true && needsProxy(rules, command)) {
      job.proxy = await (await import('../sandbox/proxy.ts')).openProxy(rules.net, command.agent?.ports ?? [], site);
    }
    if (sandboxed) {
      if (how.share) early = await headStart(sandbox.program, site, job, how);
      settle = launcher.guard(rules, command.authority);
      const view = await withWatches(() => viewOf(site, command, rules, repository));
      job.mounts = withProgram(view, site.root, program);
    }
    const started = early?.beginIf(job.mounts) ?? (await start(sandbox, site, job, how));
    return {
      ...started,
      ended: started.ended.then((ending) => ({ ...ending, violation: finish() })),
      hints: (output, failed) => (sandboxed ? hintsFor(launcher, job, output, failed).map(launcher.masker.mask) : []),
    };
  } catch (error) {
    early?.close();
    finish();
    throw error instanceof HeddleError ? error : startFailure(command.argv[0], messageOf(error));
  }
}
