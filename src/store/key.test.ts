import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isSigned } from '../journal/seal.ts';
import { signingKey } from './key.ts';
import { scratchFolder } from './scratch.fixture.ts';

vi.mock('node:crypto', { spy: true });

const root = { run: 'r1', status: 'succeeded', events: 9, receipt: { frame: '', chain_head: 'a', children: 'b' } };

test('a home has one key for good, which only its user can read', () => {
  const home = join(scratchFolder(), 'home');
  const { signer } = signingKey(home);
  expect(signer).toMatch(/^[0-9a-f]{64}$/);
  expect(signingKey(home).signer).toBe(signer);
  expect(signingKey(scratchFolder()).signer).not.toBe(signer);
  expect(readdirSync(home)).toEqual(['signing-key.pem']);
  expect([home, join(home, 'signing-key.pem')].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
});

test('a new key is made as text, since exporting a generated KeyObject can deadlock', () => {
  signingKey(scratchFolder());
  expect(generateKeyPairSync).toHaveLastReturnedWith({ privateKey: expect.any(String), publicKey: expect.any(String) });
});

test("the signature covers the run's id, status, event count and receipt", () => {
  const seal = signingKey(scratchFolder()).seal(root);
  expect(isSigned(seal)).toBe(true);
  const changes = [
    { run: 'r2' },
    { status: 'failed' },
    { events: 8 },
    { receipt: { ...root.receipt, chain_head: 'c' } },
    { receipt: { ...root.receipt, children: 'c' } },
    { signer: signingKey(scratchFolder()).signer },
    { signer: '0'.repeat(64) },
  ];
  for (const change of changes) expect(isSigned({ ...seal, ...change })).toBe(false);
});

test('a damaged key is reported, and never replaced unasked', () => {
  const home = scratchFolder();
  writeFileSync(join(home, 'signing-key.pem'), 'Not a key.');
  expect(() => signingKey(home)).toThrow(/signing-key.pem is not an Ed25519 private key. Restore it/);
});
