import { hash } from 'node:crypto';
import canonicalizeModule from 'canonicalize';

// The package is CommonJS, but its types declare a default export.
const canonicalize = canonicalizeModule as unknown as (value: unknown) => string;

export function sha256(text: string): string {
  return hash('sha256', text);
}

/** The SHA-256 of a value's canonical JSON (RFC 8785), so key order makes no difference. */
export function digest(value: unknown): string {
  return sha256(canonicalize(value));
}
