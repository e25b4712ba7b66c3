// A cluster's worker with a function tool. It says when it is ready, and gives its memory in MB when asked.
import { on } from 'node:events';
import { runWorker } from 'heddle';

// Temporal runs workflows in a thread, whose garbage would otherwise count.
let threads = 1;
process.on('worker', (thread) => (threads++, thread.once('exit', () => threads--)));
process.on('message', async () => {
  const channel = new BroadcastChannel('collect');
  const answers = on(channel, 'message');
  channel.postMessage('now');
  let heap = 0;
  for (let left = threads; left > 0; left--) heap += (await answers.next()).value[0].data;
  channel.close();
  process.send({ resident: process.memoryUsage.rss() / 2 ** 20, heap: heap / 2 ** 20 });
});
process.on('disconnect', () => process.exit());
const log = (line) => line.startsWith('Ready') && process.send('ready');
await runWorker({ slots: 8, tools: { work: { run: () => 1 } }, log });
