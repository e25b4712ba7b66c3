import { openProject } from '../../dist/lib/index.js';
import { measure, work, workload } from './driver.js';

const project = openProject({ tools: { work: { run: work } } });

// The others are timed after their imports and with their database ready. Heddle does both on first use.
if (!['cold', 'approve'].includes(workload)) await project.run('nothing');

await measure(
  async () => {
    const { run, status } = await (workload === 'approve' ? project.approve(process.env.RUN) : project.run('main'));
    return status === (workload === 'hold' ? 'held' : 'succeeded') && run;
  },
  () => project.close(),
);
