import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { signingKey } from '../../store/key.ts';
import { isFolder } from '../../workspace/paths.ts';
import type { Verdict } from '../api.ts';
import type { Context } from '../context.ts';
import { runId } from '../runs/stored.ts';
import { verifyFile, verifyRun } from './verify.ts';

export async function verify(context: Context, runOrFile: string, signer?: string): Promise<Verdict> {
  const key = context.key ?? (await (await context.cluster())?.key()) ?? signingKey(context.home);
  const signers = [key.signer, ...(signer === undefined ? [] : [signer])];
  const file = resolve(context.cwd, runOrFile);
  if (/[./\\]/.test(runOrFile) || (existsSync(file) && !isFolder(file))) return verifyFile(file, signers);
  const store = await context.store();
  return verifyRun(store, await runId(store, runOrFile), signers);
}
