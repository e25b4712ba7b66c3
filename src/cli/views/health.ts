import type { Health } from '../../project/api.ts';
import { yellow } from '../style.ts';
import { mark } from './status.ts';

const BOTH_ANSWER = 'PostgreSQL and Temporal answer';

function title(ok: boolean, name: string): string {
  return `${ok ? mark('succeeded') : yellow('!')} ${name}`;
}

/** Table rows for the model, the sandbox and the cluster. */
export function readinessRows({ model, problems, available, sandbox, cluster }: Health): string[][] {
  const others = available.filter((name) => name !== model);
  const lines = [model ?? 'none', ...problems, ...(others.length > 0 ? [`Also found: ${others.join(', ')}`] : [])];
  return [
    [title(model !== undefined && problems.length === 0, 'Model'), lines.join('\n')],
    [title(sandbox.state === 'on', 'Sandbox'), `${sandbox.state}: ${sandbox.detail}`],
    ...(cluster ? [[title(!cluster.problem, 'Cluster'), `${cluster.name}: ${cluster.problem ?? BOTH_ANSWER}`]] : []),
  ];
}
