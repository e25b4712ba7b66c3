import { readFileSync } from 'node:fs';

const CAP_SYS_ADMIN = 21n;
let powers: bigint | undefined;

/** Root keeps its powers in bubblewrap unless they are dropped, and with them it could undo the mounts. */
export function isolation(confined: boolean): string[] {
  const common = ['--die-with-parent', '--new-session', '--unshare-pid', ...(confined ? ['--unshare-ipc'] : [])];
  if (process.getuid?.() !== 0) return common;
  powers ??= BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] ?? 0}`);
  if (((powers >> CAP_SYS_ADMIN) & 1n) === 0n) return [...common, '--unshare-user', '--cap-drop', 'ALL'];
  if (!confined) return [...common, '--cap-drop', 'CAP_SYS_ADMIN'];
  const forFiles = ['CAP_DAC_OVERRIDE', 'CAP_FOWNER', 'CAP_CHOWN'].flatMap((power) => ['--cap-add', power]);
  return [...common, '--cap-drop', 'ALL', ...forFiles];
}
