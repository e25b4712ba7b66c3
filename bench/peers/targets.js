import { report } from '../lib/measure.js';
import { ENGINES } from './engines.js';

/** `commits` is how many synced commits of `bytes` no durable engine can do without. */
export const WORKLOADS = {
  cold: { title: 'Cold run of 3 steps', size: 3 },
  chain: { title: 'Chain of 1,000 steps', size: 1000, commits: 1000 },
  loop: { title: 'Loop of 10,000 steps', size: 10_000 },
  'fan-out': { title: 'Fan-out of 1,000', size: 1000, commits: 2 },
  payload: { title: '200 results of 20 KB', size: 200, commits: 200, bytes: 20_000 },
  nested: { title: '100 calls, 3 deep', size: 100, commits: 100 },
  approve: { title: 'Approve after 1,000 steps', size: 1000 },
};

/** One that was cut off counts as if it had ended then. */
function fastest(cells, counts) {
  return Object.entries(cells)
    .filter(([name]) => ENGINES[name].package && counts(ENGINES[name]))
    .map(([name, { ms, over }]) => ({ title: ENGINES[name].title, ms: ms ?? over }))
    .sort((a, b) => a.ms - b.ms)[0];
}

const half = (peer) => peer && { limit: peer.ms / 2, basis: `half of ${peer.title}` };

function libraryTarget(workload, cells, commitMs) {
  const { commits } = WORKLOADS[workload];
  if (workload === 'loop') return half(fastest(cells, ({ syncs }) => syncs));
  if (!commits) return cells.openworkflow?.ms && { limit: cells.openworkflow.ms, basis: 'OpenWorkflow' };
  const target = half(fastest(cells, ({ isCommand }) => !isCommand));
  const floor = commits * commitMs;
  return target && floor > target.limit ? { limit: 1.5 * floor, basis: '1.5x its synced commits' } : target;
}

/** `cells` has one workload's figures, by engine. */
export function reportTargets(workload, cells, commitMs) {
  const { title } = WORKLOADS[workload];
  const { heddle, command } = cells;
  if (heddle)
    report({ what: `${title}, library`, value: heddle.ms ?? heddle.over, ...libraryTarget(workload, cells, commitMs) });
  if (!command) return;
  report({ what: `${title}, command`, value: command.ms, ...half(fastest(cells, ({ isCommand }) => isCommand)) });
  if (workload === 'cold') report({ what: `${title}, command: memory`, value: command.peakMb, unit: 'MB', limit: 80 });
}
