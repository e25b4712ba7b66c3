import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import type { Service } from '../../engine/ports.ts';
import { HeddleError } from '../../program/errors.ts';
import { mayExec, mayUseSecret } from '../../program/grants.ts';
import { contain, isFolder } from '../paths.ts';
import { findProgram, interpreterFault } from '../programs.ts';
import { requireSecrets } from '../secrets.ts';
import type { Site } from '../site.ts';
import { containOrBorrow } from '../writers/borrowed.ts';

export function cannotStart(name: string | undefined, reason: string): HeddleError {
  return new HeddleError('RUN-001', `The program ${name} cannot start: ${reason}`);
}

function requirePermitted(site: Site, command: Service): void {
  // A coding agent is the user's choice of model, and the secrets that it names are those of its provider.
  if (command.agent) return;
  const { authority, contained, argv, secrets = [] } = command;
  const name = argv[0] ?? '';
  const program = mayExec(authority, name) && mayExec(authority, contained ? `./${name}` : name);
  const refusal = program ?? secrets.map((secret) => mayUseSecret(authority, secret)).find(Boolean);
  if (refusal) throw new HeddleError('SEC-004', refusal);
  requireSecrets(secrets, site.env);
}

function requirePassable({ argv, env = {} }: Service): void {
  if (!argv[0]) throw new HeddleError('RUN-001', 'The command is empty. It needs at least the name of a program.');
  if ([...argv, ...Object.entries(env).flat()].some((text) => text.includes('\0'))) {
    throw cannotStart(
      argv[0].replaceAll('\0', ''),
      'an argument or a variable holds a NUL character. Pass it through "stdin".',
    );
  }
  const odd = Object.keys(env).find((name) => !/^[^=]+$/.test(name));
  if (odd !== undefined) throw cannotStart(argv[0], `"${odd}" cannot be the name of a variable.`);
}

/** Checks all that can be known before a command starts, and finds its folder and its program. */
export function admit(site: Site, command: Service): { argv: string[]; cwd: string; program: string } {
  requirePassable(command);
  requirePermitted(site, command);
  const [name = '', ...args] = command.argv;
  const cwd = contain(site.root, command.cwd ?? '.');
  if (!isFolder(cwd)) {
    throw cannotStart(name, `its working folder ${command.cwd ?? cwd} does not exist.`);
  }
  const isPath = command.contained || name.includes('/');
  const file = [resolve(cwd, name), resolve(site.root, name)].find((path) => isPath && existsSync(path));
  if (command.contained || (isPath && !isAbsolute(name) && !command.agent))
    containOrBorrow(site.root, file ?? resolve(cwd, name), site.writer?.borrowed);
  const asPath = isPath && !name.includes('/') ? `./${name}` : name;
  const written = file && file !== resolve(cwd, name) ? file : asPath;
  // Under a list of programs, a step's own PATH cannot make a listed name stand for another file.
  const pinned = command.env?.PATH !== undefined && command.authority.permits.some(({ exec }) => exec !== true);
  const program = findProgram(written, { PATH: pinned ? site.env.PATH : (command.env?.PATH ?? site.env.PATH) }, cwd);
  const fault = program && isPath && interpreterFault(program);
  if (fault) throw cannotStart(name, fault);
  if (program) return { argv: [pinned ? program : written, ...args], cwd, program };
  if (!file && /\s/.test(name))
    throw cannotStart(name, 'there is no such program. No shell splits the words, so give its arguments as a list.');
  if (!isPath) throw cannotStart(name, 'it was not found on the PATH. Install it, or correct its name.');
  throw cannotStart(name, file ? `it is not executable. Run "chmod +x ${name}".` : 'there is no such file.');
}
