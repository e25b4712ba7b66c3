import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { providerKeyNames } from '../../agents/providers/available.ts';
import { lock } from '../../catalog/lock.ts';
import { check } from '../../check/check.ts';
import type { ToolSignature } from '../../program/contract.ts';
import type { Settings } from '../../program/settings.ts';
import { openWorkspace } from '../../workspace/workspace.ts';
import { type Context, catalogOf, catalogOptions } from '../context.ts';

/** A server is started as it would be in a run, in a scratch run folder. */
async function discover(context: Context, server: string, settings: Settings): Promise<ToolSignature[]> {
  const { root, home, env } = context;
  const { discoverTools } = await import('../../tools/mcp/client.ts');
  const run = `lock-${randomBytes(6).toString('hex')}`;
  const secrets = [...catalogOf(context).secretNames(), ...providerKeyNames(settings)];
  const workspace = openWorkspace({ root, home, run, settings, env, secrets, agentWrites: false });
  try {
    return await discoverTools(server, { settings, env, workspace });
  } finally {
    rmSync(join(home, 'runs', run), { recursive: true, force: true });
  }
}

export function lockProject(context: Context): Promise<{ target: string; commit: string }[]> {
  return lock(
    catalogOptions(context),
    (catalog) => check(catalog, catalog.projectFiles()),
    (server, settings) => discover(context, server, settings),
  );
}
