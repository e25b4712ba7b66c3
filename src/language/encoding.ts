import type { Finding } from './diagnostics.ts';

/** Stands where a file had bytes that are not UTF-8. It is half a surrogate pair, which no UTF-8 can spell. */
export const UNDECODABLE = '\udcff';

const FIRST_UNDECODABLE = new RegExp(UNDECODABLE, 'u');

/** Read on, such a file would put other words into a prompt or a command than its author sees. */
export function encodingFault(text: string): Finding | undefined {
  const at = text.includes(UNDECODABLE) ? text.search(FIRST_UNDECODABLE) : -1;
  if (at < 0) return undefined;
  const hint = 'Save it as UTF-8. In Windows PowerShell, write it with "Out-File -Encoding utf8" and not with ">".';
  return { code: 'PARSE-001', at, message: 'The file is not UTF-8.', hint };
}
