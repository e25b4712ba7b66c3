import { shellWord } from '../program/shell-word.ts';
import type { HoldView } from './views.ts';

/** The commands that take a run past a hold, less their first word `heddle`. */
export function releasesOf(run: string, { kind, address }: HoldView): string[] {
  const at = `--at ${shellWord(address)}`;
  switch (kind) {
    case 'human_gate':
    case 'merge':
      return [`approve ${run} ${at}`, `reject ${run} ${at} [--feedback TEXT]`];
    case 'ask':
      return [`answer ${run} VALUE ${at}`];
    case 'budget':
      return [`resume ${run} --budget TOTAL`];
    case 'needs_input':
      return [`resume ${run} --feedback TEXT`];
    default:
      return [`resume ${run}`];
  }
}
