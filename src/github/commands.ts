import { ownWords } from '../tools/github/markdown.ts';

export type Command =
  | { kind: 'mention'; agents: string[]; leads: boolean }
  | { kind: 'run'; name: string; step?: string; args?: string }
  | { kind: 'approve' | 'reject'; at?: string; feedback?: string }
  | { kind: 'answer'; value: string; at?: string }
  | { kind: 'resume'; feedback?: string; budget?: string }
  | { kind: 'cancel' }
  | { kind: 'status' }
  | { kind: 'malformed'; problem: string };

const USAGE = {
  run: '/heddle run workflow --name NAME [--step PATH] [--args JSON]',
  approve: '/heddle approve gate [--at ADDRESS] [--feedback TEXT]',
  reject: '/heddle reject gate [--at ADDRESS] [--feedback TEXT]',
  answer: '/heddle answer VALUE [--at ADDRESS]',
  resume: '/heddle resume [--budget USD] [--feedback TEXT]',
  cancel: '/heddle cancel',
  status: '/heddle status',
};

/** What follows a workflow's name, up to a flag, is part of the task. */
const WORDS = /^(?:\s+(?!--)\S+)*/;

/** Cheap, and true of every text that holds a command. */
export function mayCommand(text: string | null): boolean {
  return /\/heddle|@@/.test(text ?? '');
}

function unquoted(text: string): string {
  return /^"([^"]*)"$|^'([^']*)'$/.exec(text)?.slice(1).join('') ?? text;
}

/** Gives nothing where the line has anything but these flags, each once and with a value. */
function flagsIn(line: string, names: string[]): Record<string, string | undefined> | undefined {
  const flags: Record<string, string> = {};
  const rest = line.replace(/\s--(\w+)(?:=|\s+)("[^"]*"|'[^']*'|(?!--)\S+)/g, (all, name: string, value: string) => {
    if (!names.includes(name) || name in flags) return all;
    flags[name] = unquoted(value);
    return '';
  });
  return rest.trim() === '' ? flags : undefined;
}

/** A flag whose value runs from the command's line to the end of the comment. */
function splitAt(flag: string, line: string, below: string): [line: string, value?: string] {
  const found = new RegExp(`\\s--${flag}(=|\\s|$)`).exec(line);
  return found
    ? [line.slice(0, found.index), unquoted((line.slice(found.index + found[0].length) + below).trim())]
    : [line];
}

function answerIn(line: string, below: string): Command | undefined {
  const at = /\s--at(?:=|\s+)("[^"]*"|\S+)/.exec(line);
  const value = (line.replace(at?.[0] ?? '', '') + below).trim();
  return value ? { kind: 'answer', value: unquoted(value), at: at?.[1] && unquoted(at[1]) } : undefined;
}

function commandFrom(verb: string, whole: string, below: string): Command | undefined {
  if (verb === 'answer') return answerIn(whole, below);
  if (verb === 'cancel' || verb === 'status') return whole.trim() ? undefined : { kind: verb };
  if (verb === 'approve' || verb === 'reject' || verb === 'resume') {
    const [line, feedback] = splitAt('feedback', whole, below);
    const flags =
      verb === 'resume'
        ? flagsIn(line, ['budget'])
        : /^\s+gate\b/.test(line) && flagsIn(line.replace('gate', ''), ['at']);
    return flags && feedback !== '' ? { ...flags, kind: verb, feedback } : undefined;
  }
  const [line, args] = splitAt('args', whole, below);
  const flags =
    verb === 'run'
      ? flagsIn(line.replace(/^\s+workflow\b/, ''), ['name', 'step'])
      : flagsIn(line.replace(WORDS, ''), ['step']);
  const name = verb === 'run' ? flags?.name : verb;
  return flags && name ? { kind: 'run', name, step: flags.step, args } : undefined;
}

/** The first command of a comment. One counts only at the start of a line, and nothing counts in a quotation or in code. */
export function commandIn(body: string): Command | undefined {
  const text = body.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const words = ownWords(text);
  const start = words.search(/(?<=^|\n)\/heddle(?=\s|$)/);
  if (start >= 0) {
    const [, verb = '', line = '', below = ''] = /^\/heddle[^\S\n]*(\S*)([^\n]*)([^]*)/.exec(text.slice(start)) ?? [];
    const usage = Object.hasOwn(USAGE, verb) ? USAGE[verb as keyof typeof USAGE] : Object.values(USAGE).join('\n');
    return (
      commandFrom(verb, line, below) ?? { kind: 'malformed', problem: `That is not a whole command. Write:\n${usage}` }
    );
  }
  const agents = [...words.matchAll(/(?<![\w@/\\])@@([a-z][\w-]*)/gi)].map(([, agent = '']) => agent.toLowerCase());
  return agents.length > 0 ? { kind: 'mention', agents, leads: /^@@[a-z]/im.test(words) } : undefined;
}
