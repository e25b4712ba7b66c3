import { RequestError } from '@agentclientprotocol/sdk/unstable';
import type { Scope } from '../../../engine/ports.ts';
import { HeddleError, messageOf } from '../../../program/errors.ts';
import { clip } from '../../../program/template.ts';
import type { Link } from '../../../tools/mcp/link.ts';
import { isOutOfQuota } from '../../providers/failures.ts';
import type { Outcome } from '../attempt.ts';
import { needsLogin } from './connection.ts';

/** How agents word a subscription that is used up. They have waited out a brief rate limit by themselves. */
const USED_UP = /hit your .{0,20}limit|limit reached|usageLimitExceeded|rate.?limit|daily quota/i;

function withStderr(message: string, link: Link | undefined): string {
  const stderr = link?.stderr().trim().slice(-2000);
  return stderr ? `${message}\nIts last stderr:\n${stderr}` : message;
}

function whatHappened(error: unknown): string {
  if (!(error instanceof RequestError)) return messageOf(error);
  const data = error.data === undefined ? '' : ` ${JSON.stringify(error.data)}`;
  const fix = needsLogin(error) ? ' Start it once by hand and log in, or set its key.' : '';
  return `It answered "${error.message}"${data}.${fix}`;
}

/** The step's failure, once the agent's process is gone. */
export function failureOf({ workspace }: Scope, error: unknown, link: Link | undefined): Outcome {
  const fault = error instanceof RequestError ? undefined : link?.fault();
  const what = clip(workspace.mask(fault ? `It ${fault}` : whatHappened(error)), 1000);
  const isQuota = error instanceof RequestError && (isOutOfQuota(what) || USED_UP.test(what));
  return { kind: 'failure', cause: isQuota ? 'quota' : 'broken', message: withStderr(what, link) };
}

/** What to throw after an abort. A timeout says whom the step was waiting for. */
export function abortOf({ signal }: Scope, model: string, link: Link | undefined): unknown {
  const { reason } = signal;
  if (!(reason instanceof HeddleError)) return reason;
  const message = withStderr(`${reason.message} ${model} had not finished.`, link);
  return Object.assign(HeddleError.from({ ...reason.failure, message }), { cause: reason });
}
