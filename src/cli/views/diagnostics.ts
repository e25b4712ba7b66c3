import type { Diagnostic, Failure } from '../../program/errors.ts';
import { bold, cyan, dim, printable, red, yellow } from '../style.ts';

/** Of a longer source line, the part around the fault is shown. */
const QUOTED = 110;

function quote({ source, line, column }: Diagnostic, colour: (text: string) => string): string[] {
  const start = source.length > QUOTED ? Math.max(0, column - 1 - QUOTED / 2) : 0;
  if (!source.trim() || column > source.length + 1) return [];
  const shown = (text: string): string => printable(text).replaceAll('\t', ' ');
  const before = `${start > 0 ? '…' : ''}${shown(source.slice(start, column - 1))}`;
  const rest = shown(source.slice(column - 1, start + QUOTED));
  const marks = '^'.repeat(/^[\w./@-]+/.exec(rest)?.[0].length ?? 1);
  const number = String(line).padStart(4);
  return [
    `${dim(`${number} │`)} ${before}${rest}${source.length > start + QUOTED ? '…' : ''}`,
    `${dim(`${' '.repeat(number.length)} │`)} ${' '.repeat(before.length)}${colour(marks)}`,
  ];
}

export function diagnosticLines(diagnostic: Diagnostic): string[] {
  const { file, line, column, severity, code, message, hint } = diagnostic;
  const colour = severity === 'error' ? red : yellow;
  return [
    `${bold(`${file}:${line}:${column}`)} ${colour(`${severity} ${code}`)} ${message}`,
    ...quote(diagnostic, colour),
    ...(hint ? [`     ${cyan('hint:')} ${hint}`] : []),
    '',
  ];
}

export function failureLines(failure: Omit<Failure, 'code'> & { code: string }): string[] {
  const { code, message, address, details = [], diagnostics = [] } = failure;
  const unsaid = details.filter((detail) => !message.includes(detail.message));
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  const isRepeat = errors[0] && message.startsWith(`${errors[0].file}:`);
  const summary = isRepeat
    ? `Correct ${errors.length > 1 ? `the ${errors.length} errors` : 'the error'} above.`
    : message;
  return [
    ...diagnostics.flatMap(diagnosticLines),
    `${red(`error ${code}`)}${address ? ` at ${address}` : ''}: ${summary}`,
    ...unsaid.map((detail) => `  ${detail.path || '/'}: ${detail.message}`),
  ];
}
