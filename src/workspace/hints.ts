import { mayReach, permitsLine } from '../program/grants.ts';
import type { Job } from './sandbox.ts';

const NETWORK_ERROR =
  /ENOTFOUND|EAI_AGAIN|ENETUNREACH|ECONNREFUSED|fetch failed|n[o']t (resolve|connect)|failed to connect|name resolution|network is unreachable|connection refused/i;
const HOST = /(?:https?:\/\/(?:[^\s/@]*@)?|resolve host:? |ENOTFOUND |EAI_AGAIN |ECONNREFUSED )([a-z\d][a-z\d.-]*)/gi;
const MOST_HOSTS = 3;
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
  if (rules.origin === 'author') {
    const token = 'A variable with a token or a password reaches it only through "secrets" or "allow.env".';
    return `${what} ${token} If it runs no code that an agent wrote, give it "trusted: true".`;
  }
  const offline = rules.origin === 'model' && rules.net !== true && rules.net.length === 0;
  return offline ? `${what} It has no network; for a host, add ${permitsLine({ net: ['HOST'] }, 'allow')}` : what;
}

/** What the sandbox may have had to do with how a command went. */
export function hintsFor(job: Job, output: string, failed: boolean): string[] {
  if (job.rules.inTest) return failed ? [IN_TEST] : [];
  const { authority } = job.command;
  // The author's commands need no host opened, only permitted.
  const asked =
    job.rules.origin === 'model' ? authority : { ...authority, opened: { ...authority.opened, net: true as const } };
  const denials = hostsTried(job, output.slice(-8000), failed).flatMap((host) => mayReach(asked, host) ?? []);
  return [...denials.slice(0, MOST_HOSTS), ...(failed ? [confinement(job), restriction(job)] : [])].flatMap(
    (hint) => hint ?? [],
  );
}
