import { createPrivateKey, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Seal } from '../journal/records.ts';
import { sealWith, signerOf } from '../journal/seal.ts';
import { guarded, unusable } from './faults.ts';
import { createOnce, prepareHome } from './home.ts';

const KEY_FILE = 'signing-key.pem';

export interface SigningKey {
  /** The public key, in hex. */
  signer: string;
  seal: (root: Omit<Seal, 'signer' | 'signature'>) => Seal;
}

/** The key that was last read, since parsing one takes as long as a few steps do. */
let parsed: { pem: string; key: KeyObject } | undefined;

function createKey(home: string, file: string): void {
  prepareHome(home);
  // As text: Node can deadlock when it exports a generated KeyObject while the job that made it is collected.
  const { privateKey } = generateKeyPairSync('ed25519', {
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
    publicKeyEncoding: { type: 'spki', format: 'pem' },
  });
  createOnce(file, privateKey);
}

function parseKey(pem: string): KeyObject | undefined {
  try {
    if (parsed?.pem !== pem) parsed = { pem, key: createPrivateKey(pem) };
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
    return parseKey(readFileSync(file, 'utf8'));
  });
  if (!key)
    throw unusable(home, `${KEY_FILE} is not an Ed25519 private key. Restore it, or delete it to get a new one.`);
  return { signer: signerOf(key), seal: (root) => sealWith(key, root) };
}
