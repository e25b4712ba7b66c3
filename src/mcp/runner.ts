import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import type { RunSummary } from '../journal/views.ts';
import { type Failure, HeddleError, messageOf } from '../program/errors.ts';
import type { Project } from '../project/api.ts';
import type { JsonObject } from '../schema/json.ts';

// A client ends its server when it leaves, so runs are driven by a second process that it does not know of.
const MARK = 'HEDDLE_MCP_RUNNER';

export interface Order {
  workflow: string;
  inputs: JsonObject;
  task?: string;
  waitSeconds: number;
}

/** `run` comes first and alone, as soon as there is one. */
type Reply = { id: number } & ({ run: string } | { summary: RunSummary } | { failure: Failure });

export interface Runner {
  /** The run at its first stop, or as it stands after the wait. Throws what refused it. */
  run(order: Order): Promise<RunSummary>;
  /** The runs that are under way go on to their next stop. */
  close(): void;
}

export function failureOf(error: unknown): Failure {
  return error instanceof HeddleError ? error.failure : { code: 'RUN-011', message: messageOf(error) };
}

export function isRunner(): boolean {
  return process.env[MARK] !== undefined && process.send !== undefined;
}

export async function workAsRunner(project: Project, answers: string | undefined): Promise<void> {
  delete process.env[MARK];
  const underWay = new Set<Promise<void>>();
  // With a callback, a server that has gone is no error.
  const send = (reply: Reply): void => void process.send?.(reply, () => {});

  async function carryOut({ id, workflow, inputs, task, waitSeconds }: Order & { id: number }): Promise<void> {
    const answer = (summary: RunSummary): void => send({ id, summary });
    const refuse = (error: unknown): void => send({ id, failure: failureOf(error) });
    let timer: NodeJS.Timeout | undefined;
    try {
      const { run, finished } = await project.start(workflow, { inputs, task, answers, byModel: true });
      send({ id, run });
      timer = setTimeout(() => void project.summary(run).then(answer, refuse), waitSeconds * 1000);
      answer(await finished);
    } catch (error) {
      refuse(error);
    }
    clearTimeout(timer);
  }

  process.on('message', (order: Order & { id: number }) => {
    const work = carryOut(order).finally(() => underWay.delete(work));
    underWay.add(work);
  });
  if (process.connected) await once(process, 'disconnect');
  await Promise.all(underWay);
}

export function openRunner(): Runner {
  const waiting = new Map<number, { run?: string; resolve(summary: RunSummary): void; reject(error: Error): void }>();
  let lastId = 0;
  let child: ChildProcess | undefined;

  function receive(reply: Reply): void {
    const call = waiting.get(reply.id);
    if (!call) return;
    if ('run' in reply) call.run = reply.run;
    else if ('summary' in reply) call.resolve(reply.summary);
    else call.reject(HeddleError.from(reply.failure));
    if (!('run' in reply)) waiting.delete(reply.id);
  }

  function start(): ChildProcess {
    const [, program = '', ...args] = process.argv;
    const env = { ...process.env, [MARK]: '1', HEDDLE_MCP_TOKEN: undefined };
    const started = fork(program, args, { env, detached: true, stdio: ['ignore', 'ignore', 'ignore', 'ipc'] });
    const lost = (): void => {
      if (child !== started) return;
      child = undefined;
      for (const call of waiting.values()) {
        const { run } = call;
        const fix = run ? `"heddle resume ${run}" goes on with the run ${run}.` : 'Call the tool again.';
        call.reject(new HeddleError('RUN-011', `The process that drives the runs has died. ${fix}`));
      }
      waiting.clear();
    };
    started.on('message', receive).on('error', lost).on('disconnect', lost).unref();
    return started;
  }

  child = start();
  return {
    run: (order) =>
      new Promise((resolve, reject) => {
        waiting.set(++lastId, { resolve, reject });
        (child ??= start()).send({ ...order, id: lastId });
      }),
    close(): void {
      if (child?.connected) child.disconnect();
    },
  };
}
