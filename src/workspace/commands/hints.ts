import { mayReach, permitsLine } from '../../program/grants.ts';
import { HOW_TO_SPARE, installationOf } from '../installation.ts';
import { namesCredential } from '../sandbox/credentials.ts';
import type { Job } from '../sandbox/sandbox.ts';
import type { Site } from '../site.ts';

interface Surroundings {
  site: Site;
  /** The names of the run's secrets. */
  withheld: Set<string>;
}

const NETWORK_ERROR =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|fetch failed|n[o']t (resolve|connect)|failed to connect|name resolution|network is unreachable|connection refused/i;
const HOST = /(?:https?:\/\/(?:[^\s/@]*@)?|resolve host:? |ENOTFOUND |EAI_AGAIN |ECONNREFUSED )([a-z\d][a-z\d.-]*)/gi;
const WRITE_ERROR = /EROFS|EBUSY|read-only file system|resource busy/i;
const MOST_HOSTS = 3;
const MOST_VARIABLES = 5;
const IN_TEST =
  'In a test a command is confined, with no network and no secrets, and has only the usual variables and those of ' +
  '"allow.env". An answer {exit, stdout} stands in for one.';

/** With no proxy nothing sees the attempt, so the hosts are read from the command and its complaint. */
function hostsTried({ argv, rules, proxy }: Job, output: string, failed: boolean): string[] {
  if (rules.net === true) return [];
  if (proxy?.denied.size) return [...proxy.denied];
  const complaints = output.split('\n').filter((line) => NETWORK_ERROR.test(line));
  if (!failed && complaints.length === 0) return [];
  return [...new Set([...[...argv, ...complaints].join('\n').matchAll(HOST)].map(([, host = '']) => host))];
}

function restriction({ rules, command }: Job): string | undefined {
  const limited = (['read', 'write', 'net'] as const).filter((key) => rules[key] !== true);
  if (command.authority.permits.length === 0 || limited.length === 0) return undefined;
  const held = limited.map((key) => `${key}: [${String(rules[key])}]`).join(', ');
  return `Under "permits" it had only ${held}.`;
}

function confinement({ rules, command }: Job): string | undefined {
  if (!rules.confined) return undefined;
  const reach = command.readOnly
    ? 'the workspace is read-only'
    : 'it can write only the workspace, less its protected paths';
  const what = `The command was confined: ${reach}, and credentials and .env files are hidden.`;
  if (rules.origin === 'author') return `${what} If it runs no code that an agent wrote, give it "trusted: true".`;
  const offline = rules.origin === 'model' && rules.net !== true && rules.net.length === 0;
  return offline ? `${what} It has no network; for a host, add ${permitsLine({ net: ['HOST'] }, 'allow')}` : what;
}

/** The variables that the author's command would have had in a shell. Those that it speaks of are the likely cause. */
function variablesLacked({ site, withheld }: Surroundings, job: Job, output: string): string | undefined {
  if (job.rules.origin !== 'author') return undefined;
  const lacked = Object.keys(site.env).filter(
    (name) => site.env[name] && !(name in job.inherited || name in job.env) && !name.startsWith('HEDDLE_'),
  );
  const words = new Set([...job.argv, output].join(' ').split(/\W+/));
  const named = lacked.filter((name) => words.has(name));
  const names = named.length > 0 ? named : lacked.filter((name) => namesCredential(name) && !withheld.has(name));
  if (names.length === 0) return undefined;
  const list = names.slice(0, MOST_VARIABLES).join(', ') + (names.length > MOST_VARIABLES ? ' and others' : '');
  const other = names.some((name) => withheld.has(name)) ? '' : `, or in the workflow's "allow.env"`;
  return `It did not get ${list}. To pass such a variable on, name it in the step's "secrets"${other}.`;
}

function installation(site: Site, { rules, command }: Job, output: string): string | undefined {
  if (!rules.confined || command.readOnly) return undefined;
  const complaints = output.split('\n').filter((line) => WRITE_ERROR.test(line));
  const name = installationOf(site, command.authority).find((each) => complaints.some((line) => line.includes(each)));
  return name && `${name} is read-only: ${HOW_TO_SPARE}`;
}

/** What the sandbox may have had to do with how a command went. */
export function hintsFor(around: Surroundings, job: Job, output: string, failed: boolean): string[] {
  if (job.rules.inTest) return failed ? [IN_TEST] : [];
  const { authority } = job.command;
  // The author's commands need no host opened, only permitted.
  const asked =
    job.rules.origin === 'model' ? authority : { ...authority, opened: { ...authority.opened, net: true as const } };
  const last = output.slice(-8000);
  const denials = hostsTried(job, last, failed).flatMap((host) => mayReach(asked, host) ?? []);
  const causes = failed
    ? [installation(around.site, job, last), variablesLacked(around, job, last), confinement(job), restriction(job)]
    : [];
  return [...denials.slice(0, MOST_HOSTS), ...causes].flatMap((hint) => hint ?? []);
}
