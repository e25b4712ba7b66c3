import type { Readable, Writable } from 'node:stream';
import { alarm, onAbort } from '../../engine/abort.ts';
import type { Child, Command, CommandResult, Service } from '../../engine/ports.ts';
import { messageOf } from '../../program/errors.ts';
import { installedSandbox, needsProxy, type Sandbox, sandboxState } from '../sandbox/sandbox.ts';
import { Capture, capture } from './capture.ts';
import { hasLastView, leaveHeadStart } from './head-start.ts';
import { admitted, type Launcher, launch, startFailure } from './launch.ts';
import type { Streams } from './supervisor.ts';

const KEPT_OF_STDERR = 16_000;

interface Options {
  signal: AbortSignal;
  separate?: boolean;
  share?: boolean;
}

function keyed(command: Command): Command {
  return { ...command, env: { ...command.env, HEDDLE_STEP_KEY: command.key } };
}

function streamsOf({ stdin }: Command, separate = false): Streams {
  return { stdin: stdin !== undefined, input: stdin, separate };
}

async function attempt(
  launcher: Launcher,
  command: Command,
  sandbox: Sandbox,
  { signal, separate, share }: Options,
): Promise<CommandResult & { started: boolean }> {
  signal.throwIfAborted();
  const { site, masker } = launcher;
  // The global `performance` takes milliseconds to load.
  const began = process.uptime();
  const launched = await launch(launcher, keyed(command), sandbox, { ...streamsOf(command, separate), share });
  const limit = site.settings.limits.max_output_mb * 1024 * 1024;
  const [merged, alone] = [new Capture(limit), new Capture(limit)];
  const { stdout, stderr } = launched;
  if (stdout) capture(stdout, masker, merged, ...(separate ? [alone] : []));
  if (stderr) capture(stderr, masker, merged);

  let timedOut = false;
  const stopTimer = alarm(command.timeoutMinutes * 60_000, () => {
    timedOut = true;
    launched.stop();
  });
  const stopListening = onAbort(signal, launched.stop);
  const ending = await launched.ended.finally(() => {
    stopTimer();
    stopListening();
  });
  signal.throwIfAborted();
  const output = merged.text();
  return {
    ...ending,
    timedOut,
    output,
    ...(separate && { stdout: alone.text() }),
    truncated: (separate ? alone : merged).truncated,
    durationMs: Math.round((process.uptime() - began) * 1000),
    hints: launched.hints(output, ending.exit !== 0 || timedOut),
  };
}

/** The command itself is the trial of bubblewrap, so a machine where that works pays for no other. */
export async function runCommand(launcher: Launcher, command: Command, options: Options): Promise<CommandResult> {
  const { settings, env } = launcher.site;
  const installed = installedSandbox(settings, env);
  const saysIfStarted = installed.state === 'on' && installed.kind === 'bubblewrap';
  const hopeful = saysIfStarted ? await attempt(launcher, command, installed, { ...options, share: true }) : undefined;
  const { started, ...result } = hopeful?.started
    ? hopeful
    : await attempt(launcher, command, await sandboxState(settings, env), options);
  if (!started) throw startFailure(command.argv[0], [result.output.trim(), ...result.hints].join('\n'));
  return result;
}

export async function expectCommand(launcher: Launcher, command: Command, separate?: boolean): Promise<void> {
  const { site } = launcher;
  const sandbox = hasLastView(site) ? installedSandbox(site.settings, site.env) : undefined;
  if (sandbox?.state !== 'on') return;
  const { job } = admitted(launcher, keyed(command), sandbox);
  if (!needsProxy(job.rules, job.command))
    await leaveHeadStart(sandbox.program, site, job, streamsOf(command, separate));
}

export async function startService(launcher: Launcher, service: Service, signal?: AbortSignal): Promise<Child> {
  const { settings, env } = launcher.site;
  const sandbox = await sandboxState(settings, env);
  signal?.throwIfAborted();
  const launched = await launch(launcher, service, sandbox, { stdin: true, separate: true });
  const { stdin, stdout, stderr } = launched;
  const complaints = new Capture(KEPT_OF_STDERR);
  if (stderr) capture(stderr, launcher.masker, complaints);
  const stopListening = signal && onAbort(signal, launched.stop);
  const exited: Child['exited'] = launched.ended
    .then(({ exit, violation }) => ({ exit, violation, hints: launched.hints(complaints.text(), exit !== 0) }))
    .catch((error: unknown) => ({ exit: 1, hints: [messageOf(error)] }))
    .finally(stopListening);
  return {
    stdin: stdin as Writable,
    stdout: stdout as Readable,
    stderr: () => complaints.text().slice(-KEPT_OF_STDERR / 4),
    exited,
    stop() {
      launched.stop();
      return exited;
    },
  };
}
