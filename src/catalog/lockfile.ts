import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Missing } from '../check/sources.ts';
import type { ToolSignature } from '../program/contract.ts';
import { HeddleError, messageOf } from '../program/errors.ts';
import { isObject, type Json } from '../schema/json.ts';
import { LOCK_FILE } from './places.ts';
import { readText } from './shelf.ts';

const VERSION = 1;

export interface Pin {
  commit: string;
  /** The SHA-256 of the definitions at that commit. */
  digest: string;
}

/** The exact sets that an agent step's `tools` and `workflows` resolve to. */
interface CapabilityPin {
  hash: string;
  tools: string[];
  workflows: string[];
}

export interface Lockfile {
  remotes: Record<string, Pin>;
  /** By MCP server. */
  tools: Record<string, ToolSignature[]>;
  /** By workflow, then by step. */
  capabilities: Record<string, Record<string, CapabilityPin>>;
  /** The file is there, but is not what `heddle lock` writes. */
  damaged?: boolean;
}

export const DAMAGED_LOCKFILE: Missing = {
  missing: `${LOCK_FILE} is damaged, or was written by a newer Heddle.`,
  hint: 'Restore it from git. Or run "heddle lock", which pins whatever is there today, and review the change.',
};

export function emptyLockfile(): Lockfile {
  return { remotes: {}, tools: {}, capabilities: {} };
}

function isRecordOf(value: Json | undefined, isEntry: (entry: Json) => boolean): boolean {
  return isObject(value) && Object.values(value).every(isEntry);
}

function isPin(pin: Json): boolean {
  return isObject(pin) && [pin.commit, pin.digest].every((hash) => typeof hash === 'string' && /^[\da-f]+$/.test(hash));
}

function isSignature(tool: Json): boolean {
  if (!isObject(tool) || typeof tool.name !== 'string' || typeof tool.description !== 'string') return false;
  return tool.name.startsWith('mcp:') && tool.needs === 'tools' && isObject(tool.input) && isObject(tool.output);
}

function isLockfile(data: Json): boolean {
  return (
    isObject(data) &&
    data.version === VERSION &&
    isRecordOf(data.remotes, isPin) &&
    isRecordOf(data.tools, (tools) => Array.isArray(tools) && tools.every(isSignature)) &&
    isRecordOf(data.capabilities, (steps) => isRecordOf(steps, (pin) => isObject(pin) && typeof pin.hash === 'string'))
  );
}

export function readLockfile(root: string): Lockfile {
  try {
    const text = readText(join(root, LOCK_FILE), Infinity);
    if (text === undefined) return emptyLockfile();
    const data = JSON.parse(text) as Json;
    if (isLockfile(data)) return data as unknown as Lockfile;
  } catch {
    // A merge conflict, most likely. It stops only the workflows that depend on the file.
  }
  return { ...emptyLockfile(), damaged: true };
}

/** A reader sees the old file or the new one, never a part. */
export function writeWhole(file: string, text: string, folderMode?: number): void {
  const draft = `${file}.${crypto.randomUUID()}`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: folderMode });
    try {
      writeFileSync(draft, text);
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch (error) {
    throw new HeddleError('STORE-001', `${file} cannot be written: ${messageOf(error)}`);
  }
}

function sorted<T>(record: Record<string, T>): Record<string, T> {
  return Object.fromEntries(Object.entries(record).sort(([a], [b]) => (a < b ? -1 : 1)));
}

export function writeLockfile(root: string, { remotes, tools, capabilities }: Lockfile): void {
  const data = { version: VERSION, remotes: sorted(remotes), tools: sorted(tools), capabilities: sorted(capabilities) };
  writeWhole(join(root, LOCK_FILE), `${JSON.stringify(data, null, 2)}\n`);
}
