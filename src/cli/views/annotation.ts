import { existsSync, realpathSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Diagnostic } from '../../program/errors.ts';

/** A command of GitHub Actions, which marks the line in a pull request. It takes paths from the top of the `checkout`. */
export function annotation(diagnostic: Diagnostic, root: string, checkout: string | undefined): string[] {
  const { severity, line, column, code, message, hint } = diagnostic;
  const top = checkout && existsSync(checkout) ? realpathSync(checkout) : root;
  const file = relative(top, resolve(root, diagnostic.file)).replace(/[%\r\n:,]/g, encodeURIComponent);
  const text = `${message}\n${hint}`.trim().replace(/[%\r\n]/g, encodeURIComponent);
  return [`::${severity} file=${file},line=${line},col=${column},title=${code}::${text}`];
}
