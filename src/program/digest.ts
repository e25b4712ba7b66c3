import { hash } from 'node:crypto';
import { canonicalJson } from './canonical.ts';

export function sha256(text: string): string {
  return hash('sha256', text);
}

/** The SHA-256 of a value's canonical JSON, so key order makes no difference. */
export function digest(value: unknown): string {
  return sha256(canonicalJson(value));
}
