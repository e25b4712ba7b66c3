import { HeddleError, messageOf } from '../program/errors.ts';
import { literally } from '../program/regexp.ts';

export interface Query {
  pattern: string;
  literal?: boolean;
  ignore_case?: boolean;
}

export interface Pattern {
  expression: RegExp;
  /** Plain text that every match holds. It is found in linear time, and rules out most files and lines. */
  clue: RegExp;
}

/** An escape, a class, a bound or a character; then whether a repeat or a bound follows it. */
const TOKEN = /(\\(?:[pPu]\{[^}]*\}|k<[^>]*>|[xuc\d]\w*|.)|\[(?:\\.|[^\]\\])*\]|\{[\d,]*\}|.)(?=([*+?{]?))/gsu;
const PLAIN = /^(?:[^\\^$.*+?()[\]{}|]|\\[^\w])$/u;

/** The longest run of plain characters in each alternative, outside any group. */
function cluesIn(source: string): string[] {
  const clues: string[] = [];
  let [longest, run, depth] = ['', '', 0];
  for (const [, token = '', repeat] of source.matchAll(TOKEN)) {
    if (token === '(') depth++;
    if (token === ')') depth--;
    run = depth === 0 && !repeat && PLAIN.test(token) ? run + token : '';
    if (run.length > longest.length) longest = run;
    if (depth > 0 || token !== '|') continue;
    clues.push(longest);
    longest = '';
  }
  return [...clues, longest];
}

export function patternOf({ pattern, literal, ignore_case }: Query): Pattern {
  const source = literal ? literally(pattern) : pattern.replace(/^\(\?i\)/, '');
  const anyCase = ignore_case || (!literal && source !== pattern);
  // Unicode mode refuses needless escapes, which callers write often, so it is only for the patterns that need it.
  const flags = `${anyCase ? 'i' : ''}${/\\[pPu]\{/.test(source) ? 'u' : ''}`;
  try {
    // A leading `.*` finds the same lines, in quadratic time.
    const expression = new RegExp(source.replace(/^\.\*\??/, ''), flags);
    return { expression, clue: new RegExp(cluesIn(source).join('|'), flags) };
  } catch (error) {
    throw new HeddleError('RUN-001', `${messageOf(error)}. To find the text as it is, set literal.`);
  }
}
