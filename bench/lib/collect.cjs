// Preloaded into each thread of a cluster's worker. When asked, it collects its garbage and gives the bytes that are left.
const channel = new BroadcastChannel('collect');
channel.addEventListener('message', ({ data }) => {
  if (data !== 'now') return;
  // This kind of collection also gives free pages back, where Node has it.
  globalThis.gc({ type: 'major', execution: 'sync', flavor: 'last-resort' });
  const { heapUsed, external } = process.memoryUsage();
  channel.postMessage(heapUsed + external);
});
channel.unref();
