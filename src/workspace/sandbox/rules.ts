import type { Service } from '../../engine/ports.ts';
import type { Grant, Origin } from '../../program/authority.ts';
import { HeddleError } from '../../program/errors.ts';
import { commonGrant, covers, enforceableOnCommands } from '../../program/grants.ts';
import { namesProtected } from '../../program/path-patterns.ts';

/** What one command may do, whatever sandbox holds it to that. */
export interface Rules {
  origin: Origin;
  confined: boolean;
  /** Paths of the workspace, or `true` for the whole of it. */
  read: Grant;
  write: Grant;
  net: Grant;
  inTest?: boolean;
}

type Subject = Pick<Service, 'authority' | 'trusted' | 'readOnly' | 'agent'>;

export function rulesOf(command: Subject, agentWrites: boolean): Rules {
  const { authority, agent } = command;
  const origin = agent ? 'model' : authority.origin;
  const granted = (key: 'read' | 'write' | 'net', from: Grant = true): Grant =>
    authority.permits.reduce((grant, permits) => commonGrant(key, grant, permits[key]), from);
  const paths = (key: 'read' | 'write'): Grant => (covers(key, granted(key), true) ? true : granted(key));
  const net = granted('net', origin === 'model' ? authority.opened.net : true);
  return {
    origin,
    confined: origin !== 'author' || (agentWrites && !command.trusted),
    read: paths('read'),
    write: command.readOnly ? [] : paths('write'),
    net: net === true ? net : [...net, ...(agent?.hosts ?? [])],
  };
}

/** Something that was written down is taken from the command, so it must not run bare. */
export function needsSandbox({ origin, read, write, net }: Rules): boolean {
  return origin !== 'author' || read !== true || write !== true || net !== true;
}

export function requireMountable({ authority, readOnly }: Subject): void {
  for (const key of readOnly ? (['read'] as const) : (['read', 'write'] as const)) {
    const glob = authority.permits
      .flatMap(({ [key]: grant }) => (grant === true || covers(key, grant, true) ? [] : grant))
      .find((pattern) => !enforceableOnCommands(pattern) && !namesProtected(pattern, key));
    if (glob === undefined) continue;
    const fix = 'Write a path, DIR/** or **, or leave "exec" out so that no command runs there.';
    throw new HeddleError('SEC-006', `A command cannot be held to "${glob}" in "permits.${key}". ${fix}`);
  }
}
