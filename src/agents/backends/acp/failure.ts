import { RequestError } from '@agentclientprotocol/sdk/unstable';
import type { Scope } from '../../../engine/ports.ts';
import { HeddleError, messageOf } from '../../../program/errors.ts';
import { clip } from '../../../program/template.ts';
import { isOutOfQuota } from '../../providers/failures.ts';
import type { Outcome } from '../attempt.ts';
import { needsLogin } from './connection.ts';
import type { Worker } from './worker.ts';

/** How agents word a subscription that is used up. They have waited out a brief rate limit by themselves. */
const USED_UP = /hit your .{0,20}limit|limit reached|usageLimitExceeded|rate.?limit|daily quota/i;

function withLastWords(message: string, worker: Worker | undefined): string {
  const [warning, stderr] = [worker?.notes.warning, worker?.link?.stderr().trim().slice(-2000)];
  return [message, warning && `Its last warning: ${warning}`, stderr && `Its last stderr:\n${stderr}`]
    .filter(Boolean)
    .join('\n');
}

function whatHappened(error: unknown): string {
  if (!(error instanceof RequestError)) return messageOf(error);
  const data = error.data === undefined ? '' : ` ${JSON.stringify(error.data)}`;
  const fix = needsLogin(error) ? ' Start it once by hand and log in, or set its key.' : '';
  return `It answered "${error.message}"${data}.${fix}`;
}

/** The step's failure, once the agent's process is gone. */
export function failureOf({ workspace }: Scope, error: unknown, worker: Worker | undefined): Outcome {
  const fault = error instanceof RequestError ? undefined : worker?.link?.fault();
  const what = clip(workspace.mask(fault ? `It ${fault}` : whatHappened(error)), 1000);
  const isQuota = error instanceof RequestError && (isOutOfQuota(what) || USED_UP.test(what));
  return { kind: 'failure', cause: isQuota ? 'quota' : 'broken', message: withLastWords(what, worker) };
}

/** What to throw after an abort. A timeout says whom the step was waiting for. */
export function abortOf({ signal }: Scope, model: string, worker: Worker | undefined): unknown {
  const { reason } = signal;
  if (!(reason instanceof HeddleError)) return reason;
  const message = withLastWords(`${reason.message} ${model} had not finished.`, worker);
  return Object.assign(HeddleError.from({ ...reason.failure, message }), { cause: reason });
}
