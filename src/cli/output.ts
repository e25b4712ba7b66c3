import { printable } from './style.ts';

export function isTerminal(stream: { isTTY?: boolean }): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

/** Whether a person is there to be asked. */
export function isAttended(): boolean {
  return isTerminal(process.stdin) && isTerminal(process.stderr);
}

export function forStream(stream: NodeJS.WriteStream, text: string): string {
  const { FORCE_COLOR, NO_COLOR } = process.env;
  return printable(text, FORCE_COLOR ? FORCE_COLOR !== '0' : !NO_COLOR && isTerminal(stream));
}

function write(stream: NodeJS.WriteStream, lines: string[]): void {
  if (lines.length > 0) stream.write(forStream(stream, `${lines.join('\n')}\n`));
}

/** A command's result, on stdout. */
export function print(lines: string[]): void {
  write(process.stdout, lines);
}

/** Progress and errors, on stderr. */
export function tell(lines: string[]): void {
  write(process.stderr, lines);
}

export function printJson(document: unknown): void {
  process.stdout.write(`${JSON.stringify(document, null, 2)}\n`);
}

/** A result, as one JSON document or as lines for a person. */
export function present({ json }: { json: boolean }, document: unknown, lines: () => string[]): void {
  if (json) printJson(document);
  else print(lines());
}

/** Waits for a slow reader, and is false once the reader has gone. */
function send(text: string): Promise<boolean> {
  return new Promise((resolve) => process.stdout.write(text, (error) => resolve(!error)));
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
    if (!(await send(json ? `${opening}\n${text}` : `${text}\n`))) return;
    opening = ',';
  }
  if (json) await send(opening === '[' ? '[]\n' : '\n]\n');
}
