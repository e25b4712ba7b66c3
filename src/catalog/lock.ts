import type { Capability } from '../check/unit.ts';
import type { ToolSignature } from '../program/contract.ts';
import { type Diagnostic, HeddleError } from '../program/errors.ts';
import type { Settings } from '../program/settings.ts';
import { isRemote } from './address.ts';
import { type Catalog, type CatalogOptions, catalogWith, readSettings } from './catalog.ts';
import { emptyLockfile, type Lockfile, readLockfile, writeLockfile } from './lockfile.ts';
import { Remotes } from './remotes.ts';

interface Checked {
  diagnostics: Diagnostic[];
  capabilities: Capability[];
}

type CheckAll = (catalog: Catalog) => Promise<Checked>;

/** A remote workflow may call others, so each check can find more to fetch. Throws if any cannot be had. */
async function checkWithRemotes(catalog: Catalog, remotes: Remotes, checkAll: CheckAll): Promise<Checked> {
  const refusals = new Map<string, string>();
  const workflow: Catalog['workflow'] = (target, from) => {
    const found = catalog.workflow(target, from);
    if ('missing' in found && isRemote(target)) refusals.set(found.missing, found.hint);
    return found;
  };
  const { max_call_frames: deepest } = catalog.settings.limits;
  for (let depth = 0; depth <= deepest; depth++) {
    refusals.clear();
    const checked = await checkAll({ ...catalog, workflow });
    if (await remotes.fetchWanted()) continue;
    const [first] = refusals;
    if (!first) return checked;
    const diagnostics = checked.diagnostics.filter(({ message }) => refusals.has(message));
    throw new HeddleError('COMP-001', `${first.join(' ')} The lockfile is unchanged.`, { diagnostics });
  }
  throw new HeddleError(
    'SEC-003',
    `Remote calls are nested more than ${deepest} deep. Raise "limits.max_call_frames".`,
  );
}

function byWorkflow(capabilities: Capability[]): Lockfile['capabilities'] {
  const pins: Lockfile['capabilities'] = Object.create(null);
  for (const { workflow, step, hash, tools, workflows } of capabilities) {
    (pins[workflow] ??= Object.create(null))[step] = { hash, tools, workflows };
  }
  return pins;
}

/**
 * Pins what the project's workflows reach today, and gives the remotes. `discover` lists one MCP server's tools.
 * If a remote or a server cannot be reached, nothing is written.
 */
export async function lock(
  options: CatalogOptions,
  checkAll: CheckAll,
  discover: (server: string, settings: Settings) => Promise<ToolSignature[]>,
): Promise<{ target: string; commit: string }[]> {
  const { root, settings = readSettings(root) } = options;
  const tools: Lockfile['tools'] = {};
  for (const server of Object.keys(settings.mcp_servers)) tools[server] = await discover(server, settings);

  const remotes = new Remotes(options);
  const catalog = catalogWith({ ...options, settings }, { ...emptyLockfile(), tools }, remotes);
  const { diagnostics, capabilities } = await checkWithRemotes(catalog, remotes, checkAll);

  // A broken file may hide what it uses, so nothing is dropped until all of them are sound.
  const kept = diagnostics.some(({ severity }) => severity === 'error') ? readLockfile(root) : emptyLockfile();
  writeLockfile(root, {
    remotes: { ...kept.remotes, ...Object.fromEntries(remotes.fetched) },
    tools,
    capabilities: { ...kept.capabilities, ...byWorkflow(capabilities) },
  });
  const pinned = [...remotes.fetched].map(([target, { commit }]) => ({ target, commit }));
  return pinned.sort((a, b) => (a.target < b.target ? -1 : 1));
}
