import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { type Hop, receiptDigest, rootFrom } from './chain.ts';
import type { Seal } from './records.ts';

/** A seal with the receipt of any frame in place of the root's, and the way from there up to the root. */
export interface Proof extends Seal {
  path?: Hop[];
}

function signedBytes({ run, status, events, receipt, path = [] }: Omit<Proof, 'signer' | 'signature'>): Buffer {
  return Buffer.from(JSON.stringify(['heddle seal 1', run, status, events, rootFrom(receiptDigest(receipt), path)]));
}

/** The public half of an Ed25519 key, in hex. */
export function signerOf(privateKey: KeyObject): string {
  return Buffer.from(privateKey.export({ format: 'jwk' }).x ?? '', 'base64url').toString('hex');
}

export function sealWith(privateKey: KeyObject, root: Omit<Seal, 'signer' | 'signature'>): Seal {
  const { run, status, events, receipt } = root;
  const signature = sign(null, signedBytes(root), privateKey).toString('hex');
  return { run, status, events, receipt, signer: signerOf(privateKey), signature };
}

/** The signer that it names did sign it. Whether to trust that signer is another question. */
export function isSigned(proof: Proof): boolean {
  const x = Buffer.from(proof.signer, 'hex').toString('base64url');
  const key = createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' });
  return verify(null, signedBytes(proof), key, Buffer.from(proof.signature, 'hex'));
}
