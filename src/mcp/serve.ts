import { HeddleError } from '../program/errors.ts';
import type { Project } from '../project/api.ts';
import { openMenu } from './menu.ts';
import { isRunner, openRunner, workAsRunner } from './runner.ts';

export interface ServeOptions {
  http?: boolean;
  /** For `http`. The default is any free one. */
  port?: number;
  /** The path of an answers file, for every run. */
  answers?: string;
}

/** Half of what most clients allow a request. */
const DEFAULT_WAIT_SECONDS = 30;

function waitSecondsOf(text: string | undefined): number {
  const seconds = text ? Number(text) : DEFAULT_WAIT_SECONDS;
  if (seconds >= 0 && seconds <= 86_400) return seconds;
  throw new HeddleError('RUN-011', `HEDDLE_MCP_WAIT is "${text}", and has to be a number of seconds, up to 86400.`);
}

/**
 * Serves until the client goes; over HTTP, until the process is ended. It starts this process's command line a second
 * time to drive the runs, so the program has to reach this call again when it does.
 */
export async function serveMcp(project: Project, { http, port = 0, answers }: ServeOptions = {}): Promise<void> {
  if (isRunner()) return workAsRunner(project, answers);
  const waitSeconds = waitSecondsOf(process.env.HEDDLE_MCP_WAIT);
  const runner = openRunner();
  const service = { project, runner, menu: openMenu(project), waitSeconds };
  try {
    if (http) await (await import('./http.ts')).serveOverHttp(service, port);
    else await (await import('./stdio.ts')).serveOverStdio(service);
  } finally {
    runner.close();
  }
}
