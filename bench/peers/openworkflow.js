import { setImmediate, setTimeout } from 'node:timers/promises';
import { OpenWorkflow } from 'openworkflow';
import { BackendSqlite } from 'openworkflow/sqlite';
import { folder, measure, procedure, work, workload } from './driver.js';

const backend = BackendSqlite.connect(`${folder}/openworkflow.db`);
const client = new OpenWorkflow({ backend });
const define = (name, body) => client.defineWorkflow({ name }, ({ step }) => body(step));
const inner = define('inner', (step) => step.run({ name: 'leaf' }, work));
const middle = define('middle', (step) => step.runWorkflow(inner.workflow.spec));
const outer = define('outer', (step) => step.runWorkflow(middle.workflow.spec));
const main = define('main', (step) =>
  procedure({
    step: (name) => step.run({ name }, work),
    call: (name) => step.runWorkflow(outer.workflow.spec, null, { name }),
    gate: () => step.waitForSignal({ signal: 'gate' }),
  }),
);
const worker = client.newWorker({ concurrency: 4 });

/** Its own worker sleeps between polls. Ticking it by hand shows it at its best. */
async function drive(workflowRunId) {
  for (;;) {
    const claimed = await worker.tick();
    await (claimed ? setImmediate() : setTimeout(1));
    const { status, error, startedAt, workerId } = await backend.getWorkflowRun({ workflowRunId });
    if (error) throw new Error(error.message);
    if (workload === 'hold' ? startedAt && !workerId : status === 'completed') return true;
  }
}

await measure(
  async () => {
    if (workload === 'approve') return drive((await client.sendSignal({ signal: 'gate' })).workflowRunIds[0]);
    return drive((await main.run()).workflowRun.id);
  },
  () => backend.stop(),
);
