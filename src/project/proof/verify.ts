import { planIdOf } from '../../journal/chain.ts';
import { isSigned, type Proof } from '../../journal/seal.ts';
import { HeddleError, messageOf } from '../../program/errors.ts';
import type { Store } from '../../store/store.ts';
import type { Verdict } from '../api.ts';
import { type Flaw, Forest } from './forest.ts';
import { linesOf } from './lines.ts';
import { parseProof, parseSealLine } from './shapes.ts';
import { EVENT_OPENING, SEAL_OPENING, sealLine, traceOf } from './trace.ts';

/** A proof grows with the logarithm of a run, so a longer file is something else. */
const LONGEST_RECEIPT = 1 << 20;

function flawed({ line, problem }: Flaw): Verdict {
  return { ok: false, line, message: `Not verified, at line ${line}: ${problem}.` };
}

function refuted(problem: string): Verdict {
  return { ok: false, message: `Not verified: ${problem}.` };
}

/** The last word on a proof that holds together. */
function bySigner({ signer }: Proof, signers: string[], proved: string): Verdict {
  const isTrusted = signers.some((trusted) => trusted.trim().toLowerCase() === signer);
  if (isTrusted) return { ok: true, message: `Verified: ${proved}. Signed by ${signer}.` };
  const fix = 'Pass the key that "heddle doctor" prints on the machine that ran it as --signer';
  return refuted(`it is signed by ${signer}, which is neither this machine's key nor one that was given. ${fix}`);
}

function sealFlaw(text: string, seal: Proof | undefined, forest: Forest): Flaw | undefined {
  const line = forest.events + 1;
  if (!seal || text !== sealLine(seal) || !isSigned(seal)) {
    return { line, problem: 'the seal does not match its signature, so it was changed' };
  }
  if (seal.events === forest.events) return forest.close(seal.receipt);
  const count = `the seal covers ${seal.events} events and stands after ${forest.events}`;
  return { line: Math.min(line, seal.events + 1), problem: `${count}, so lines were dropped, added or moved` };
}

async function verifyTrace(lines: AsyncIterable<string>, signers: string[]): Promise<Verdict> {
  const forest = new Forest();
  let seal: Proof | undefined;
  for await (const text of lines) {
    if (seal) return flawed({ line: seal.events + 2, problem: 'it comes after the seal, so it was added' });
    const isSeal = text.startsWith(SEAL_OPENING);
    if (isSeal) seal = parseSealLine(text);
    const flaw = isSeal ? sealFlaw(text, seal, forest) : forest.follow(text);
    if (flaw) return flawed(flaw);
  }
  const { events, frames } = forest;
  if (!seal) {
    const problem = 'the trace is incomplete. It has no seal, so its run has not finished, or its end was dropped';
    return flawed({ line: events + 1, problem });
  }
  const size = `${events} events in ${frames} ${frames === 1 ? 'frame' : 'frames'}`;
  return bySigner(seal, signers, `the run ${seal.run} of ${seal.receipt.workflow} ${seal.status}, with ${size}`);
}

async function verifyReceipt(lines: AsyncIterable<string>, signers: string[]): Promise<Verdict> {
  let text = '';
  for await (const line of lines) {
    text += `${line}\n`;
    if (text.length > LONGEST_RECEIPT) break;
  }
  const proof = text.length > LONGEST_RECEIPT ? undefined : parseProof(text);
  if (!proof) return flawed({ line: 1, problem: 'this is not what "heddle trace" or "heddle receipt" prints' });
  if (!isSigned(proof)) return refuted('the receipt does not match its signature, so it was changed');
  const { frame, workflow, outcome } = proof.receipt;
  const subject = frame ? `the frame ${frame} of the run ${proof.run}` : `the run ${proof.run}`;
  return bySigner(
    proof,
    signers,
    `${subject} ran ${workflow}, which ${outcome === 'cancelled' ? 'was ' : ''}${outcome}`,
  );
}

async function* prepended(first: string, rest: AsyncIterable<string>): AsyncIterable<string> {
  yield first;
  yield* rest;
}

/** Checks a trace, a receipt or the proof of one frame. `signers` are the public keys to trust. */
export async function verifyFile(file: string, signers: string[]): Promise<Verdict> {
  const lines = linesOf(file);
  try {
    // It is read once, since it may be a pipe.
    const first = (await lines.next()).value ?? '';
    const isTrace = first.startsWith(EVENT_OPENING) || first.startsWith(SEAL_OPENING);
    return await (isTrace ? verifyTrace : verifyReceipt)(prepended(first, lines), signers);
  } catch (error) {
    throw new HeddleError('RUN-011', `Cannot read ${file} (${messageOf(error)}). Name a run, a trace or a receipt.`);
  } finally {
    await lines.return();
  }
}

async function verifyStored(store: Store, run: string, signers: string[]): Promise<Verdict> {
  const verdict = await verifyTrace(traceOf(store, run), signers);
  if (!verdict.ok) return verdict;
  const seal = await store.seal(run);
  if (seal?.run !== run) return refuted(`what is stored as the run ${run} is the journal of another`);
  const isPinned = planIdOf(await store.program(run)) === seal.receipt.plan_id;
  return isPinned ? verdict : refuted(`the stored program of the run ${run} is not the one that ran`);
}

/** Checks a stored run as its trace would be checked, and that its program is the one that it signed for. */
export function verifyRun(store: Store, run: string, signers: string[]): Promise<Verdict> {
  return verifyStored(store, run, signers).catch((error: unknown) => {
    if (!(error instanceof HeddleError && error.code === 'STORE-001')) throw error;
    return { ok: false, message: `Not verified. ${error.message}` };
  });
}
