import { suggest } from '../language/diagnostics.ts';
import { own } from '../schema/json.ts';
import { type Flags, type Invocation, misuse } from './invocation.ts';

// An `import` of this module loads all its lazy parts, which every command would wait for.
const { parseArgs } = process.getBuiltinModule('node:util');

/** Anything else that starts with a dash is a word, such as `-3` or `- a list item`. */
const FLAG = /^(?:--$|--[^\s=-][^\s=]*(?:=|$)|-[a-z]$)/i;

export interface Parsed extends Pick<Invocation, 'words' | 'flags'> {
  /** Flags that are not known, as typed. */
  unknown: string[];
  /** Known flags that were used wrongly. */
  faults: string[];
}

/** Never throws, so that `--help` and `--json` are honoured on a line that is otherwise wrong. */
export function parse(argv: string[], known: Flags): Parsed {
  const options = Object.fromEntries(
    Object.entries(known).map(([name, { value, short }]) => [
      name,
      { type: value ? ('string' as const) : ('boolean' as const), ...(short && { short }) },
    ]),
  );
  const args = argv.map((text) => (FLAG.test(text) ? text : 'word'));
  const parsed: Parsed = { words: [], flags: new Map(), unknown: [], faults: [] };
  for (const token of parseArgs({ args, options, strict: false, tokens: true }).tokens) {
    if (token.kind === 'positional') parsed.words.push(argv[token.index] as string);
    if (token.kind !== 'option') continue;
    const { name, rawName, inlineValue, index } = token;
    const flag = own(known, name);
    if (!flag) {
      parsed.unknown.push(rawName);
      continue;
    }
    const value = inlineValue ? token.value : flag.value ? argv[index + 1] : 'true';
    const earlier = parsed.flags.get(name) ?? [];
    if (value === undefined || (!inlineValue && value.startsWith('--') && own(known, value.slice(2)))) {
      parsed.faults.push(`${rawName} needs a value: ${rawName} ${flag.value}.`);
      if (value !== undefined) parsed.flags.set(value.slice(2), ['true']);
    } else if (!flag.value && value !== 'true' && value !== 'false') {
      parsed.faults.push(`${rawName} is a switch: write ${rawName} or ${rawName}=false.`);
    } else if (flag.value && !flag.repeats && earlier.length > 0) {
      parsed.faults.push(`${rawName} is given twice, and takes one value.`);
    } else parsed.flags.set(name, [...earlier, value]);
  }
  return parsed;
}

/** Refuses a line that does not fit `usage` and `known`. `name` is the command that has the help. */
export function insist({ words, unknown, faults }: Parsed, known: Flags, name: string, usage: string): void {
  const [stranger] = unknown;
  if (stranger !== undefined) {
    const names = Object.keys(known).map((flag) => `--${flag}`);
    throw misuse(`${name} has no flag ${stranger}. ${suggest(stranger, names, `See: ${name} --help`)}`);
  }
  if (faults[0] !== undefined) throw misuse(faults[0]);
  const slots = usage.split(' ').filter(Boolean);
  const missing = slots[words.length];
  if (missing && !missing.startsWith('[')) throw misuse(`${missing} is missing. Usage: ${name} ${usage}`);
  if (words.length > slots.length && !usage.includes('…')) {
    const quote = /TASK|TEXT|VALUE/.test(usage) ? ' Put quotes around a text of several words.' : '';
    throw misuse(`"${words[slots.length]}" is one word too many.${quote} Usage: ${name} ${usage}`.trimEnd());
  }
}
