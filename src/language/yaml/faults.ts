import type { YAMLException } from 'js-yaml';
import type { Finding } from '../diagnostics.ts';
import type { At } from '../syntax.ts';

export const MAX_DEPTH = 100;

/** A fault after which no more of the file can be read. */
export class NotYaml extends Error {
  readonly finding: Finding;

  constructor(at: At, message: string, hint: string) {
    super(message);
    this.finding = { code: 'PARSE-001', at, message, hint };
  }
}

export function tooDeep(at: At): NotYaml {
  return new NotYaml(at, `Values are nested more than ${MAX_DEPTH} deep.`, 'Flatten them; this limit is fixed.');
}

const HINTS: [reason: RegExp, hint: string][] = [
  [/null byte|non-printable/, 'Save the file as UTF-8, with no control characters.'],
  [/\btab/, 'Indent with spaces.'],
  [/escape|hexadecimal/, 'Between double quotes a backslash starts an escape. Double it, or use single quotes.'],
  [/deficient indentation/, 'Close each bracket and quote that is still open here, or indent this line further.'],
  [/quoted scalar/, 'Close the quote that opens this text.'],
  [/flow collection/, 'Close each "[" and "{". Inside them, quote any text that has a comma, a bracket or a brace.'],
];

/** What comes along from a chat or a web page. The parser trips over it some way further on. */
const PASTED: [text: RegExp, hint: string][] = [
  [/^\s*```/, 'Remove the lines of backticks around it.'],
  [/:\u00a0|^ *-?\u00a0/m, 'The file has a no-break space (U+00A0) where YAML needs a plain one. Replace it.'],
];

const USUAL_HINT =
  'Check the indentation and the closing brackets and quotes. Quote any text that holds ": " or starts with "{{".';

export function syntaxFault(text: string, { reason, mark }: YAMLException): NotYaml {
  // A fault at the very end is shown on the last line that has something to show.
  const at = Math.min(mark?.position ?? 0, text.trimEnd().length);
  if (reason.includes('maxDepth')) return tooDeep(at);
  const pasted = PASTED.find(([pattern]) => pattern.test(text))?.[1] ?? USUAL_HINT;
  const hint = HINTS.find(([pattern]) => pattern.test(reason))?.[1] ?? pasted;
  return new NotYaml(at, `This is not valid YAML: ${reason}.`, hint);
}
