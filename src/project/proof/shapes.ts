import type { JournalEntry } from '../../journal/events.ts';
import type { Proof } from '../../journal/seal.ts';
import { isObject, type Json } from '../../schema/json.ts';

function parsed(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch {
    return undefined;
  }
}

function isHex(value: unknown, bytes: number): boolean {
  return typeof value === 'string' && value.length === 2 * bytes && /^[0-9a-f]*$/.test(value);
}

function isReceipt(value: unknown): boolean {
  return isObject(value) && Object.values(value).every((field) => typeof field === 'string') && 'frame' in value;
}

function isHop(hop: Json): boolean {
  return isObject(hop) && Object.keys(hop).length === 1 && isHex(hop.left ?? hop.right ?? hop.caller, 32);
}

/** It has no field that the signature would leave uncovered. */
function asProof(value: Json | undefined): Proof | undefined {
  if (!isObject(value)) return undefined;
  const { run, status, events, receipt, signer, signature, path = [], ...more } = value;
  const isSeal = typeof run === 'string' && typeof status === 'string' && typeof events === 'number';
  const isSignature = isHex(signer, 32) && isHex(signature, 64);
  const isPath = Array.isArray(path) && path.every(isHop);
  const fits = isSeal && isSignature && isPath && isReceipt(receipt) && Object.keys(more).length === 0;
  return fits ? (value as unknown as Proof) : undefined;
}

/** The layout is free, but not a repeated key, which would show a reader one value and the signature another. */
export function parseProof(text: string): Proof | undefined {
  const proof = asProof(parsed(text));
  const dense = (json: string): string => json.replaceAll(/\s+/g, '');
  return proof && dense(JSON.stringify(proof)) === dense(text) ? proof : undefined;
}

export function parseSealLine(line: string): Proof | undefined {
  const value = parsed(line);
  return isObject(value) ? asProof(value.seal) : undefined;
}

/** As much of an event's shape as following the chains relies on. The hashes vouch for the rest. */
export function parseEventLine(line: string): JournalEntry | undefined {
  const entry = parsed(line);
  if (!isObject(entry) || !isObject(entry.event) || !isHex(entry.hash, 32)) return undefined;
  const { seq, frame, type, receipt } = entry.event;
  const fits =
    typeof seq === 'number' && typeof frame === 'string' && (type !== 'frame.returned' || isReceipt(receipt));
  return fits ? (entry as unknown as JournalEntry) : undefined;
}
