import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

// Both go by the `report` that bubblewrap writes to its status descriptor.

/** It has an exit code only for a program that bubblewrap got as far as starting. */
export function hasStarted(report: string): boolean {
  return report.includes('"exit-code"');
}

/** The first process of a namespace is the last to go. */
export async function namespaceGone(report: string): Promise<void> {
  const pid = /"child-pid": (\d+)/.exec(report)?.[1];
  for (let waited = 0; pid && waited < 2000; waited += 1) {
    try {
      if (/\) [ZX] [^)]*$/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))) return;
    } catch {
      return;
    }
    await sleep(1);
  }
}
