import type { RunStatus } from '../journal/events.ts';
import { type Failure, HeddleError, messageOf } from '../program/errors.ts';
import { printJson, tell } from './output.ts';
import { failureLines } from './views/diagnostics.ts';

/** What the system's most common refusals mean to a person. */
const ADVICE: Record<string, string> = {
  ENOSPC: 'The disk is full. Free some space, and try again.',
  EDQUOT: 'The disk quota is used up. Free some space, and try again.',
  EACCES: 'Check the permissions of that path.',
  EPERM: 'Check the permissions of that path.',
  EROFS: 'That file system is read-only.',
  ENOENT: 'Check that the path exists.',
};

/** An error that nothing expected has no code of ours. */
export type Trouble = Omit<Failure, 'code'> & { code: Failure['code'] | 'INTERNAL' };

export function troubleOf(error: unknown): Trouble {
  if (error instanceof HeddleError) return error.failure;
  if (process.env.HEDDLE_DEBUG && error instanceof Error) tell([error.stack ?? '']);
  const advice = ADVICE[(error as NodeJS.ErrnoException | undefined)?.code ?? ''];
  const fix = advice ?? 'This may be a bug in Heddle; HEDDLE_DEBUG=1 shows where it happened.';
  return { code: 'INTERNAL', message: `${messageOf(error).replace(/\.$/, '')}. ${fix}` };
}

/** `run` is the run that the trouble cut short. */
export function complain(
  { json }: { json: boolean },
  trouble: Trouble,
  run?: string,
  status: RunStatus = 'interrupted',
): void {
  const { diagnostics, ...error } = trouble;
  const next = run && status !== 'succeeded' ? [`Finished work is kept. Go on with: heddle resume ${run}`] : [];
  if (json) printJson({ run, status: run && status, error, diagnostics });
  else tell([...failureLines(trouble), ...next]);
}
