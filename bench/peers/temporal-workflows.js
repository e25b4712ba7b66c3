// Temporal runs this apart from its worker, in a bundle of its own.
import { condition, defineSignal, executeChild, proxyActivities, setHandler } from '@temporalio/workflow';

const { work, hold } = proxyActivities({ startToCloseTimeout: '1 minute' });

export const descend = (depth) => (depth === 0 ? work() : executeChild('descend', { args: [depth - 1] }));

export async function main(workload, size) {
  let isApproved = false;
  setHandler(defineSignal('gate'), () => {
    isApproved = true;
  });
  if (workload === 'fan-out') await Promise.all(Array.from({ length: size }, () => work()));
  else for (let left = size; left > 0; left--) await descend(workload === 'nested' ? 3 : 0);
  if (workload === 'hold') {
    await hold();
    await condition(() => isApproved);
    await work();
  }
  return true;
}
