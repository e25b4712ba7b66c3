import { Mastra } from '@mastra/core/mastra';
import { createStep, createWorkflow } from '@mastra/core/workflows';
import { LibSQLStore } from '@mastra/libsql';
import { z } from 'zod';
import { folder, indexes, isGated, measure, size, work, workload } from './driver.js';

const anything = { inputSchema: z.any(), outputSchema: z.any() };
const workflow = (id) => createWorkflow({ id, ...anything });
const step = (id, execute = async () => ({ value: work() })) => createStep({ id, execute, ...anything });
const around = (id, body) => workflow(id).then(body).commit();
const loop = (body) => workflow('main').dountil(body, async ({ inputData }) => inputData.value >= size);

function build() {
  if (workload === 'loop') return loop(step('body'));
  if (workload === 'nested') return loop(around('outer', around('middle', around('inner', step('leaf')))));
  if (isGated) {
    const gate = step('gate', async ({ resumeData, suspend }) => resumeData ?? suspend({}));
    return loop(step('body')).then(gate).then(step('last'));
  }
  if (workload === 'fan-out') {
    const items = step('items', async () => indexes.map((index) => ({ index })));
    return workflow('main').then(items).foreach(step('branch'), { concurrency: size });
  }
  const steps = indexes.map((index) => step(`s${index}`));
  return steps.reduce((chain, next) => chain.then(next), workflow('main'));
}

const storage = new LibSQLStore({ id: 'bench', url: `file:${folder}/mastra.db` });
const mastra = new Mastra({ workflows: { main: build().commit() }, storage, logger: false });
await storage.init();

await measure(
  async () => {
    const run = await mastra.getWorkflow('main').createRun({ runId: 'bench' });
    const ending = workload === 'approve' ? run.resume({ step: 'gate', resumeData: {} }) : run.start({ inputData: {} });
    return (await ending).status === (workload === 'hold' ? 'suspended' : 'success');
  },
  () => storage.close(),
);
