import { isTerminal, printableOn, put, putError } from './outlets.ts';

/** Whether a person is there to be asked. */
export function isAttended({ json }: { json: boolean }): boolean {
  return !json && isTerminal(0) && isTerminal(2);
}

/** A command's result, on stdout. */
export function print(lines: string[]): void {
  if (lines.length > 0) put(printableOn(1, `${lines.join('\n')}\n`));
}

/** Progress and errors, on stderr. */
export function tell(lines: string[]): void {
  if (lines.length > 0) putError(printableOn(2, `${lines.join('\n')}\n`));
}

export function printJson(document: unknown): void {
  put(`${JSON.stringify(document, null, 2)}\n`);
}

/** A result, as one JSON document or as lines for a person. */
export function present({ json }: { json: boolean }, document: unknown, lines: () => string[]): void {
  if (json) printJson(document);
  else print(lines());
}

/** Prints items as they come: each on a line, or all as one JSON array. */
export async function stream<T>(
  { json }: { json: boolean },
  items: AsyncIterable<T>,
  format: (item: T) => string | undefined,
): Promise<void> {
  let opening = '[';
  for await (const item of items) {
    const text = format(item);
    if (text === undefined) continue;
    if (!put(json ? `${opening}\n${text}` : `${text}\n`)) return;
    opening = ',';
  }
  if (json) put(opening === '[' ? '[]\n' : '\n]\n');
}
