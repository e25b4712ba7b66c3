import type { Invocation } from '../invocation.ts';
import { present } from '../output.ts';
import { dim } from '../style.ts';
import { table } from '../text.ts';
import { version } from '../version.ts';
import { readinessRows } from '../views/health.ts';

export async function doctor(invocation: Invocation): Promise<void> {
  const project = await invocation.project();
  const health = await project.health();
  const { root } = project;
  present(invocation, { version, root, ...health }, () => [
    `Heddle ${version} ${dim(`· Node ${process.versions.node} · ${process.platform}`)}`,
    '',
    ...table([
      ...readinessRows(health),
      ['  Project', root],
      ['  State', health.home],
      ['  Public key', health.signer ?? 'unknown'],
    ]),
  ]);
}
