import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync, linkSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Seal } from '../journal/records.ts';
import { sealWith, signerOf } from '../journal/seal.ts';
import { codeOf, guarded, unusable } from './faults.ts';
import { prepareHome } from './home.ts';

const KEY_FILE = 'signing-key.pem';

export interface SigningKey {
  /** The public key, in hex. */
  signer: string;
  seal: (root: Omit<Seal, 'signer' | 'signature'>) => Seal;
}

/** The file appears whole or not at all, and of several processes that race, all end up with the first one's. */
function createKey(home: string, file: string): void {
  prepareHome(home);
  const { privateKey } = generateKeyPairSync('ed25519', {
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
    publicKeyEncoding: { type: 'spki', format: 'pem' },
  });
  const draft = `${file}.${Math.random().toString(36).slice(2)}`;
  try {
    writeFileSync(draft, privateKey, { mode: 0o600, flush: true });
    linkSync(draft, file);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Parsing takes longer than a short run does. */
let parsed: { pem: Buffer; key: KeyObject } | undefined;

function parseKey(pem: Buffer): KeyObject | undefined {
  try {
    if (!parsed?.pem.equals(pem)) parsed = { pem, key: createPrivateKey(pem) };
    const { key } = parsed;
    return key.asymmetricKeyType === 'ed25519' ? key : undefined;
  } catch {
    return undefined;
  }
}

/** This machine's key, which is made on first use. */
export function signingKey(home: string): SigningKey {
  const file = join(home, KEY_FILE);
  const key = guarded(home, () => {
    if (!existsSync(file)) createKey(home, file);
    return parseKey(readFileSync(file));
  });
  if (!key)
    throw unusable(home, `${KEY_FILE} is not an Ed25519 private key. Restore it, or delete it to get a new one.`);
  return { signer: signerOf(key), seal: (root) => sealWith(key, root) };
}
