import { type FSWatcher, watch } from 'node:fs';

/** Far fewer than Linux queues before it drops any. */
const MOST_EVENTS = 1000;
/** Watches come out of an allowance that the user's other programs need too. */
const MOST_FOLDERS = 20_000;

/** Says whether any entry was added to, removed from or renamed in some folders. In doubt, one was. Linux only. */
export class FolderWatch {
  isUnchanged = true;
  /** There were too many folders, for Heddle or for the machine. */
  isOverrun = false;
  private readonly watchers: FSWatcher[] = [];
  private events = 0;

  add(folder: string): void {
    if (!this.isUnchanged) return;
    try {
      if (this.watchers.length >= MOST_FOLDERS) throw new RangeError('Too many folders');
      this.watchers.push(
        watch(folder, { persistent: false }, (kind) => this.note(kind)).on('error', () => this.close()),
      );
    } catch {
      this.isOverrun = true;
      this.close();
    }
  }

  close(): void {
    this.isUnchanged = false;
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }

  private note(kind: 'rename' | 'change'): void {
    this.events += 1;
    if (kind === 'rename' || this.events > MOST_EVENTS) this.close();
  }
}

/** The kernel queues an event as the change is made, and only the second turn of the loop is sure to have read the queue. */
export function eventsDelivered(): Promise<void> {
  return new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
}
