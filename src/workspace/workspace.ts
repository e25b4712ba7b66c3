import { mkdirSync } from 'node:fs';
import type { Workspace } from '../engine/ports.ts';
import { expectCommand, runCommand, startService } from './commands/commands.ts';
import { closeIdle } from './commands/idle.ts';
import type { Launcher } from './commands/launch.ts';
import { repositoryOf } from './git/repository.ts';
import { diffOf, shownTreeOf, stampOf } from './git/tree.ts';
import { maskerOf } from './mask.ts';
import { offLimitsIn } from './off-limits.ts';
import { realPath } from './paths.ts';
import { distrust } from './programs.ts';
import { openGuard } from './sandbox/guard.ts';
import { sandboxState } from './sandbox/sandbox.ts';
import { secretsOf } from './secrets.ts';
import { inRun, type Site } from './site.ts';

/** Starts nothing and writes nothing until it is used. */
export function openWorkspace(options: Site): Workspace {
  const site = { ...options, root: realPath(options.root), home: realPath(options.home) };
  distrust(site.root, site.env);
  const { names, values } = secretsOf(site.env, site.secrets, site.settings);
  const masker = maskerOf(values);
  const repository = repositoryOf(site.root);
  const launcher: Launcher = { site, withheld: names, masker, repository, guard: openGuard(site) };
  const runDir = inRun(site, 'files');
  const makeRunDir = (): void => void mkdirSync(runDir, { recursive: true, mode: 0o700 });
  let writers: ReturnType<Workspace['writers']> | undefined;
  return {
    root: site.root,
    borrowed: site.writer?.borrowed,
    get runDir() {
      makeRunDir();
      return runDir;
    },
    hasShell: async () => (await sandboxState(site.settings, site.env)).state !== 'missing',
    // Whatever goes wrong is met again, and reported, when the command is run.
    expect: (command, how) => void expectCommand(launcher, command, how.separate).catch(() => {}),
    async run(command, how) {
      makeRunDir();
      return runCommand(launcher, command, how);
    },
    async start(service, how) {
      makeRunDir();
      return startService(launcher, service, how?.signal);
    },
    rest: () => closeIdle(site.run),
    mask: masker.mask,
    offLimits: offLimitsIn(site),
    tree: async (how) => repository && shownTreeOf(site, repository, how?.first),
    stamp: async () => repository && stampOf(site, repository),
    ignored: async () => (await import('./git/ignored.ts')).ignoredOf(site),
    writers: async () =>
      repository &&
      (writers ??= import('./writers/writers.ts').then(({ openWriters }) =>
        openWriters(site, repository, openWorkspace),
      )),
    diff: async (from, to) => (repository ? masker.mask(await diffOf(site, repository, from, to)) : ''),
  };
}
