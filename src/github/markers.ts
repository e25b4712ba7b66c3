import type { Job } from './job.ts';

/** The hidden line of each text that the engine posts. It names the journal as it stood then. */
export interface Marker {
  id: string;
  /** How many pushes the journal had, and the start of the last one's digest. */
  pushes: number;
  digest: string;
}

const MARKER = /<!-- heddle:([\w.%-]+):(\d+):(\w*):(\w+) -->/g;

export function digestAt(digests: string[], pushes: number): string {
  return digests[pushes - 1]?.slice(0, 16) ?? '';
}

/** Whoever posted it, a text with a marker is never a command, and never part of a task. */
export function isMachineText(text: string | null): boolean {
  return text?.includes('<!-- heddle:') === true;
}

/** It looks like a text of the engine's, under any key, and not like a quotation of one. */
export function isPosted(text: string | null): boolean {
  return text?.search(MARKER) === 0;
}

export function markerFor({ clone }: Job, issue: number, id: string, digests: string[]): string {
  const claim = `${id}:${digests.length}:${digestAt(digests, digests.length)}`;
  return `<!-- heddle:${claim}:${clone.secret.vouch(`${issue} ${claim}`)} -->`;
}

/** Only those that the holder of the key wrote for this issue. */
export function markersIn({ clone }: Job, issue: number, text: string | null): Marker[] {
  return [...(text ?? '').matchAll(MARKER)].flatMap(([, id = '', pushes, digest = '', proof]) =>
    proof === clone.secret.vouch(`${issue} ${id}:${pushes}:${digest}`) ? [{ id, pushes: Number(pushes), digest }] : [],
  );
}
