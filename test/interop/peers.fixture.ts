import fs from 'node:fs';
import { networkInterfaces } from 'node:os';
import { LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';
import { PACKAGE, scratch } from '../scratch.ts';

const { HEDDLE_TEST_PEERS } = process.env;
const isOffline = Object.values(networkInterfaces()).every((addresses) => addresses.every(({ internal }) => internal));
if (!HEDDLE_TEST_PEERS || !isOffline) throw new Error('Start this suite with "npm run test:interop".');

/** A project that finds the real counterparts on its PATH. */
export function withPeers(files, env = {}) {
  const project = scratch(files, env);
  project.env.PATH = `${HEDDLE_TEST_PEERS}:${project.env.PATH}`;
  // Heddle stays on the Node that its SQLite was built for.
  fs.rmSync(`${project.top}/bin/heddle`);
  const script = `#!/bin/sh\nexec "${process.execPath}" "${PACKAGE}/bin/heddle.js" "$@"\n`;
  fs.writeFileSync(`${project.top}/bin/heddle`, script, { mode: 0o755 });
  return project;
}

/**
 * A model that gives these replies in order. Each is text, `[tool, args]` with the end of the tool's name, or a function
 * that gives either. What an agent asks on the side, with no `finalize` on offer, is answered apart.
 */
export async function serveModel(replies) {
  const requests = [];
  const mock = new LLMock({ host: '127.0.0.1', port: 0, logLevel: 'silent' });
  const usage = { input_tokens: 1000, output_tokens: 10 };
  async function response({ messages, tools = [] }) {
    const names = tools.map((tool) => tool.function.name);
    if (!names.some((name) => name.endsWith('finalize'))) return { content: '{}', usage };
    const next = replies[requests.push({ names, text: JSON.stringify(messages) }) - 1] ?? 'The script has run out.';
    const reply = typeof next === 'function' ? await next() : next;
    if (!Array.isArray(reply)) return typeof reply === 'string' ? { content: reply, usage } : reply;
    const name = names.find((each) => each.endsWith(reply[0]));
    return { toolCalls: [{ name, arguments: JSON.stringify(reply[1]) }], usage };
  }
  mock.addFixture({ match: { predicate: () => true }, response });
  await mock.start();
  onTestFinished(() => mock.stop());
  return { url: mock.url, requests };
}
