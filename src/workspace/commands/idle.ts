// Processes that were kept for the next command.

export interface Closable {
  close(): void;
  closed: Promise<unknown>;
}

interface Entry {
  run: string;
  key: string;
  kept: Closable;
  timer: NodeJS.Timeout;
}

const MOST_IDLE = 32;

const entries = new Set<Entry>();
const followed = new WeakSet<Closable>();

function remove(entry: Entry): Closable {
  entries.delete(entry);
  clearTimeout(entry.timer);
  return entry.kept;
}

/** It is closed unless it is taken within `ms`. */
export function keepIdle(run: string, key: string, kept: Closable, ms: number): void {
  const entry: Entry = { run, key, kept, timer: setTimeout(() => remove(entry).close(), ms).unref() };
  entries.add(entry);
  const [oldest] = entries;
  if (oldest && entries.size > MOST_IDLE) remove(oldest).close();
  if (followed.has(kept)) return;
  followed.add(kept);
  void kept.closed.then(() => {
    for (const each of entries) if (each.kept === kept) remove(each);
  });
}

/** A key says what kind of thing was kept under it. */
export function takeIdle<Kept extends Closable>(run: string, key: string): Kept | undefined {
  const entry = [...entries].find((each) => each.run === run && each.key === key);
  return entry && (remove(entry) as Kept);
}

export function closeIdle(run: string): void {
  for (const entry of entries) if (entry.run === run) remove(entry).close();
}
