import { readFileSync } from 'node:fs';
import { HeddleError, messageOf } from '../program/errors.ts';
import { type Clone, openClone } from '../project/relay/clone.ts';
import { type Trigger, triggersIn } from '../project/relay/definitions.ts';
import { type Forge, openForge } from '../tools/github/client.ts';
import type { Payload } from './api.ts';
import { type Trust, trustIn } from './people.ts';

export interface JobOptions {
  env: Record<string, string | undefined>;
  cwd: string;
  /** How long the job may work. */
  minutes: number;
  /** A file of scripted answers, for the runs that it starts. */
  answers?: string;
  signal: AbortSignal;
  /** Anyone may be able to read a job's log, so it gets no report. */
  log(line: string): void;
}

/** What the default branch holds. */
interface Definitions {
  branch: string;
  commit: string;
  root: string;
  triggers(): Trigger[];
}

/** One Actions job, and the event that started it. */
export interface Job extends JobOptions {
  event: string;
  payload: Payload;
  forge: Forge;
  clone: Clone;
  trusts: Trust;
  /** The repository's page. */
  url: string;
  /** From `winding` on no step starts, and at `deadline` those in flight are stopped. */
  winding: number;
  deadline: number;
  definitions(): Promise<Definitions>;
  /** The default branch, and who may write, are asked for anew from here on. */
  forget(): void;
}

const MINUTE_MS = 60_000;
/** The longest that a command may take, and a little more. */
const WINDING_MINUTES = 62;
/** For the last comments, after the deadline. */
const GRACE_MINUTES = 10;

function required({ env }: JobOptions, name: string): string {
  const value = env[name];
  if (value) return value;
  throw new HeddleError(
    'RUN-011',
    `${name} is not set. "heddle github" runs in the job that "heddle init --github" writes.`,
  );
}

function readPayload(file: string): Payload {
  try {
    return { ...JSON.parse(new TextDecoder().decode(readFileSync(file))) };
  } catch (error) {
    throw new HeddleError('RUN-011', `GITHUB_EVENT_PATH has to name a JSON file with the event: ${messageOf(error)}`);
  }
}

export async function openJob(options: JobOptions): Promise<Job> {
  const { env, minutes, signal } = options;
  const event = required(options, 'GITHUB_EVENT_NAME');
  const payload = readPayload(required(options, 'GITHUB_EVENT_PATH'));
  const repository = required(options, 'GITHUB_REPOSITORY');
  const deadline = Date.now() + minutes * MINUTE_MS;
  const forge = openForge(env, repository, deadline + GRACE_MINUTES * MINUTE_MS, signal);
  const clone = await openClone(options);
  const load = async (): Promise<Definitions> => {
    const branch =
      payload.repository?.default_branch ?? (await forge.get<{ default_branch: string }>('')).default_branch;
    const { root, commit } = await clone.filesOf(branch);
    return { branch, commit, root, triggers: () => triggersIn({ cwd: root, env }) };
  };
  let definitions: Promise<Definitions> | undefined;
  let trusts = trustIn(forge);
  return {
    ...options,
    event,
    payload,
    forge,
    clone,
    trusts: (author) => trusts(author),
    url: `${env.GITHUB_SERVER_URL ?? 'https://github.com'}/${repository}`,
    winding: deadline - Math.min(WINDING_MINUTES, minutes / 5) * MINUTE_MS,
    deadline,
    definitions: () => (definitions ??= load()),
    forget(): void {
      definitions = undefined;
      trusts = trustIn(forge);
    },
  };
}
