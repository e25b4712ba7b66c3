import { basename } from 'node:path';
import { DBOS } from '@dbos-inc/dbos-sdk';
import { folder, measure, procedure, work, workload } from './driver.js';

const workflowID = basename(folder);
const [held, ended] = [Promise.withResolvers(), Promise.withResolvers()];
const define = (name, body) => DBOS.registerWorkflow(body, { name });
const step = (name) => DBOS.runStep(async () => work(), { name });
const inner = define('inner', () => step('leaf'));
const middle = define('middle', () => inner());
const outer = define('outer', () => middle());

function gate() {
  held.resolve(true);
  return DBOS.recv('gate', 3600);
}

const main = define('main', () => procedure({ step, call: () => outer(), gate }).finally(ended.resolve));

DBOS.setConfig({
  name: 'bench',
  systemDatabaseUrl: process.env.POSTGRES,
  // A launch takes up whatever is pending in its version, which must not be the runs of other cells.
  applicationVersion: workflowID,
  runAdminServer: false,
  enableOTLP: false,
  logLevel: 'error',
});
await DBOS.launch();

await measure(async () => {
  if (workload === 'approve') {
    await DBOS.send(workflowID, true, 'gate');
    await ended.promise;
    return DBOS.retrieveWorkflow(workflowID).getResult({ pollingIntervalMs: 5 });
  }
  const handle = await DBOS.startWorkflow(main, { workflowID })();
  return workload === 'hold' ? held.promise : handle.getResult();
});
