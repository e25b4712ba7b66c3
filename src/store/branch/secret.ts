import {
  createCipheriv,
  createDecipheriv,
  createHmac,
  createPrivateKey,
  hkdfSync,
  randomBytes,
  scryptSync,
} from 'node:crypto';
import { sealWith, signerOf } from '../../journal/seal.ts';
import { HeddleError } from '../../program/errors.ts';
import type { SigningKey } from '../key.ts';

const SHORTEST = 16;
const [NONCE, TAG] = [12, 16];
/** What stands before an Ed25519 seed in PKCS #8. */
const SEED_PREFIX = Buffer.from('302e020100300506032b657004220420', 'hex');

/** All that is derived from `HEDDLE_STATE_KEY`, each with a key of its own. */
export interface Secret {
  /** `place` is where the bytes belong. They open nowhere else. */
  encrypt(plain: Buffer, place: string): Buffer;
  /** Gives nothing for bytes that were changed, moved or written with another key. */
  decrypt(sealed: Buffer, place: string): Buffer | undefined;
  /** Shows that a public text came from someone who has the key. */
  vouch(text: string): string;
  signing: SigningKey;
}

export function secretFrom(given: string | undefined): Secret {
  const text = given?.trim() ?? '';
  if (text.length < SHORTEST) {
    const problem = text ? `has fewer than ${SHORTEST} characters` : 'is not set';
    const fix = 'It is the repository\'s secret of that name, which "openssl rand -hex 32" can make.';
    throw new HeddleError('RUN-003', `HEDDLE_STATE_KEY ${problem}. ${fix}`);
  }
  // Anyone who can read the repository can try keys, so each try is made dear.
  const root = scryptSync(text, 'heddle state 1', 32);
  const keyFor = (use: string): Buffer => Buffer.from(hkdfSync('sha256', root, '', use, 32));
  const [cipherKey, vouchKey] = [keyFor('encrypt'), keyFor('vouch')];
  const key = createPrivateKey({ key: Buffer.concat([SEED_PREFIX, keyFor('sign')]), format: 'der', type: 'pkcs8' });
  return {
    encrypt(plain, place) {
      const nonce = randomBytes(NONCE);
      const cipher = createCipheriv('aes-256-gcm', cipherKey, nonce).setAAD(Buffer.from(place));
      return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
    },
    decrypt(sealed, place) {
      try {
        const decipher = createDecipheriv('aes-256-gcm', cipherKey, sealed.subarray(0, NONCE), { authTagLength: TAG });
        decipher.setAAD(Buffer.from(place)).setAuthTag(sealed.subarray(-TAG));
        return Buffer.concat([decipher.update(sealed.subarray(NONCE, -TAG)), decipher.final()]);
      } catch {
        return undefined;
      }
    },
    vouch: (vouched) => createHmac('sha256', vouchKey).update(vouched).digest('hex').slice(0, 32),
    signing: { signer: signerOf(key), seal: (sealed) => sealWith(key, sealed) },
  };
}
