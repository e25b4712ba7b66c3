import { statSync } from 'node:fs';
import { isExecutable } from '../programs.ts';
import { inBubblewrap } from '../sandbox/bubblewrap.ts';
import { isVisible } from '../sandbox/mounts.ts';
import { needsSandbox } from '../sandbox/rules.ts';
import type { Job } from '../sandbox/sandbox.ts';
import { inRun, type Site } from '../site.ts';
import { keepIdle, takeIdle } from './idle.ts';
import { RESIDENT_SHELL, type Resident, startResident } from './resident.ts';
import type { Started } from './supervisor.ts';

// Making a sandbox takes several times as long as starting a program, so commands that follow each other share one.

const IDLE_MS = 250;
/** A command near a limit of the system or of bubblewrap gets its own sandbox, so that the limit is always the same. */
const MOST_SHARED = { words: 1000, characters: 100_000 };
/** The names that the shell passes on as they are. */
const PLAIN_NAME = /^(?!(IFS|OPTIND|PPID|LINENO)$)[a-z_]\w*$/i;

/**
 * A command could tamper with the resident, and so with the commands after it. That gains nothing only for one that has the
 * user's rights anyway, so every other gets a sandbox of its own.
 */
export function mayShareSandbox({ rules, argv, inherited, env }: Job): boolean {
  if (rules.confined || needsSandbox(rules)) return false;
  const words = [...argv, ...Object.entries(env).flat()];
  if (words.length > MOST_SHARED.words || words.join().length > MOST_SHARED.characters) return false;
  const names = Object.keys({ ...inherited, ...env });
  return names.every((name) => PLAIN_NAME.test(name)) && isExecutable(RESIDENT_SHELL);
}

/** Starts the job in a sandbox that is the same in every way as a new one would be. */
export async function inSharedSandbox(bwrap: string, site: Site, job: Job, separate: boolean): Promise<Started> {
  const plan = inBubblewrap(bwrap, site, { ...job, argv: [RESIDENT_SHELL, '-s'], env: {} }, ['--as-pid-1']);
  // A mount, like a working folder, stays with the folder that it was made on, even once another has taken its name.
  const folders = [job.cwd, ...job.mounts.map(({ path }) => path)].map((path) => statSync(path).ino);
  const key = `resident ${separate} ${folders.join()} ${plan.inputs?.join()}`;
  const scratch = [site.home, inRun(site, '..'), inRun(site)].filter((path) => !isVisible(job.mounts, path));
  const resident = takeIdle<Resident>(site.run, key) ?? (await startResident(plan, scratch, separate));
  const command = resident.run(job.argv, job.env);
  let state: 'running' | 'stopped' | 'over' = 'running';
  return {
    ...command,
    ended: command.ended.then(({ isReusable, ...ending }) => {
      if (isReusable && state === 'running') keepIdle(site.run, key, resident, IDLE_MS);
      state = 'over';
      return ending;
    }),
    stop() {
      // By now the sandbox may be another command's.
      if (state === 'over') return;
      state = 'stopped';
      command.stop();
    },
  };
}
