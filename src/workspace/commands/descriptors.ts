import { openSync, readdirSync, readFileSync } from 'node:fs';

/** Node closes those below this one for its children, and the others only up to the first gap. */
const FIRST_UNSURE = 16;
const CLOSE_ON_EXEC = 0o2000000;

let cover: { inherited: number[]; nothing: number } | undefined;

function isInherited(descriptor: number): boolean {
  try {
    const flags = /^flags:\s*(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${descriptor}`, 'utf8'))?.[1] ?? '0';
    return (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  } catch {
    return false;
  }
}

/**
 * Puts /dev/null over each descriptor that Heddle was started with, as by a shell's `exec 200>file`. Bubblewrap passes
 * them on, and one leads past every mount.
 */
export function withoutInherited<Slot>(stdio: Slot[]): (Slot | number | 'ignore')[] {
  if (!cover) {
    const open = readdirSync('/proc/self/fd').map(Number);
    const inherited = open.filter((descriptor) => descriptor >= FIRST_UNSURE && isInherited(descriptor));
    cover = { inherited, nothing: inherited.length > 0 ? openSync('/dev/null', 'r') : -1 };
  }
  const { inherited, nothing } = cover;
  const length = Math.max(stdio.length - 1, ...inherited) + 1;
  return Array.from({ length }, (_, at) => stdio[at] ?? (inherited.includes(at) ? nothing : 'ignore'));
}
