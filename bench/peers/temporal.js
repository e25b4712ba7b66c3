import { existsSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@temporalio/client';
import { bundleWorkflowCode, DefaultLogger, NativeConnection, Runtime, Worker } from '@temporalio/worker';
import { folder, measure, size, work, workload } from './driver.js';

const SETTLE_MS = 500;
const logger = new DefaultLogger('ERROR');
Runtime.install({ logger });

// A deployment bundles ahead of time, so only the first cell pays for it.
const codePath = join(process.env.SHARED, 'temporal-workflows.js');
if (!existsSync(codePath)) {
  const workflowsPath = join(import.meta.dirname, 'temporal-workflows.js');
  writeFileSync(codePath, (await bundleWorkflowCode({ workflowsPath, logger })).code);
}

const id = basename(folder);
const held = Promise.withResolvers();
const connection = await NativeConnection.connect({ address: process.env.TEMPORAL });
const { workflow } = new Client({ connection });
const activities = { work: async () => work(), hold: async () => held.resolve() };
const worker = await Worker.create({ connection, taskQueue: id, workflowBundle: { codePath }, activities });

await worker.runUntil(() =>
  measure(async () => {
    if (workload === 'approve') await workflow.getHandle(id).signal('gate');
    else await workflow.start('main', { workflowId: id, taskQueue: id, args: [workload, size] });
    return workload === 'hold' ? held.promise.then(() => sleep(SETTLE_MS, true)) : workflow.getHandle(id).result();
  }),
);
