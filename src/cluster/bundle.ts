import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { bundleWorkflowCode } from '@temporalio/worker';
import { sha256 } from '../program/digest.ts';

/** The SDK takes seconds to bundle the workflows with its own runtime, so that is done once for each version of both. */
export async function bundleIn(home: string, bundle: typeof bundleWorkflowCode): Promise<string> {
  const workflowsPath = fileURLToPath(new URL('temporal-workflows.js', import.meta.url));
  const sdk = createRequire(import.meta.url).resolve('@temporalio/worker/package.json');
  const version = sha256([workflowsPath, sdk].map((path) => readFileSync(path, 'utf8')).join());
  const file = join(home, `temporal-${version.slice(0, 16)}.js`);
  if (existsSync(file)) return file;
  const quiet = { trace() {}, debug() {}, info() {}, warn() {}, error() {}, log() {} };
  writeFileSync(`${file}.new`, (await bundle({ workflowsPath, logger: quiet })).code, { flush: true });
  renameSync(`${file}.new`, file);
  return file;
}
