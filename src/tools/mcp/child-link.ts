import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  deserializeMessage,
  type JSONRPCMessage,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import type { Child, Service, Workspace } from '../../engine/ports.ts';
import { messageOf } from '../../program/errors.ts';
import { clip } from '../../program/template.ts';
import type { Link } from './link.ts';

const MAX_MESSAGE_MB = 32;
/** The time that a server has to leave by itself, once its input or its output has ended. */
const FAREWELL_MS = 500;

function parsed(line: string): JSONRPCMessage | undefined {
  try {
    return deserializeMessage(line);
  } catch {
    return undefined;
  }
}

/** The SDK's own stdio transport spawns for itself, outside the sandbox, and skips what it cannot read in silence. */
export function childLink(service: Service, workspace: Workspace, nonsenseSeconds: number, parse = parsed): Link {
  let starting: Promise<Child> | undefined;
  let child: Child | undefined;
  let fault: string | undefined;
  let violation: string | undefined;
  let stray: NodeJS.Timeout | undefined;
  let ended: Promise<void> | undefined;
  const unanswered = new Set<unknown>();

  async function stop(graceful: boolean): Promise<void> {
    clearTimeout(stray);
    const running = await starting?.catch(() => undefined);
    running?.stdin.end();
    if (graceful) await Promise.race([running?.exited, sleep(FAREWELL_MS, undefined, { ref: false })]);
    violation = (await running?.stop())?.violation?.message;
    transport.onclose?.();
  }

  function fail(why: string): void {
    if (ended) return;
    fault = why;
    ended = stop(false);
  }

  function receive(line: string): void {
    if (ended || line.trim() === '') return;
    const message = parse(line);
    if (message) {
      if (!('method' in message)) unanswered.delete(message.id);
      clearTimeout(stray);
      stray = undefined;
      transport.onmessage?.(message);
    } else if (unanswered.size > 0) {
      // Many servers log to stdout. It is nonsense only where no message comes after it.
      const quoted = JSON.stringify(clip(workspace.mask(line), 200));
      stray ??= setTimeout(() => fail(`wrote ${quoted} to stdout, in place of an answer`), nonsenseSeconds * 1000);
    }
  }

  async function listen({ stdout, exited }: Child): Promise<void> {
    let lineBytes = 0;
    stdout.on('data', (chunk: Buffer) => {
      lineBytes = chunk.includes('\n') ? 0 : lineBytes + chunk.length;
      if (lineBytes > MAX_MESSAGE_MB * 2 ** 20) fail(`sent a message of more than ${MAX_MESSAGE_MB} MB`);
    });
    await once(createInterface({ input: stdout }).on('line', receive), 'close').catch(() => {});
    const ending = await Promise.race([exited, sleep(4 * FAREWELL_MS, undefined, { ref: false })]);
    fail(ending ? [`exited with ${ending.exit}.`, ...ending.hints].join(' ') : 'closed its stdout');
  }

  const transport: Transport = {
    async start() {
      starting = workspace.start(service);
      try {
        child = await starting;
      } catch (error) {
        fail(`did not start: ${messageOf(error)}`);
        throw error;
      }
      // Writing to a server that has died fails, and its exit says more.
      child.stdin.on('error', () => {});
      void listen(child);
    },
    async send(message) {
      if ('method' in message && 'id' in message) unanswered.add(message.id);
      child?.stdin.write(serializeMessage(message));
    },
    close: () => (ended ??= stop(unanswered.size === 0)),
  };
  return {
    transport,
    fault: () => fault,
    violation: () => violation,
    stderr: () => child?.stderr() ?? '',
    close: () => transport.close(),
  };
}
