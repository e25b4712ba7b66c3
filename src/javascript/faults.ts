import { messageOf } from '../program/errors.ts';
import type { Limits } from '../program/settings.ts';

/** What QuickJS calls the script in a stack trace. */
export const SCRIPT = 'script';

const EXCESS = {
  script_agent_calls: (most: number) => `made more than ${most} calls`,
  script_items: (most: number) => `gave more than ${most} items to one parallel() or pipeline()`,
  script_memory_mb: (most: number) => `needed more than ${most} MB of memory`,
  script_cpu_seconds: (most: number) => `computed for more than ${most} s`,
} satisfies Partial<Record<keyof Limits, unknown>>;

export type Limit = keyof typeof EXCESS;

/** The file, with the innermost of the script's own lines in a stack trace. */
export function placeIn(file: string, stack: unknown): string {
  const line = typeof stack === 'string' ? new RegExp(`[( ]${SCRIPT}:(\\d+)`).exec(stack)?.[1] : undefined;
  return line ? `${file}:${line}` : file;
}

export function excess(limits: Limits, limit: Limit): string {
  return `The script ${EXCESS[limit](limits[limit])}. Change the script, or raise "limits.${limit}".`;
}

export const STOPPED = 'The script was stopped.';

export function breakdown(error: unknown): string {
  return `The script's interpreter broke: ${messageOf(error)}`;
}
