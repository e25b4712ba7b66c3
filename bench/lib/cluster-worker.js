// A cluster's worker with a function tool. It says when it is ready, and gives its memory in MB when asked.
import { runWorker } from 'heddle';

const log = (line) => line.startsWith('Ready') && process.send('ready');
process.on('message', () => {
  globalThis.gc();
  process.send(process.memoryUsage().rss / 2 ** 20);
});
process.on('disconnect', () => process.exit());
await runWorker({ slots: 8, tools: { work: { run: () => 1 } }, log });
