import type { Template } from '../program/template.ts';
import { literal } from './commands.ts';

interface Interpreter {
  names: RegExp;
  /** The option that brings program text. */
  inline?: RegExp;
  /** Options that take the next word as their value. */
  valued?: RegExp;
  /** An option after which the rest is for another program. */
  handsOver?: RegExp;
  /** `operand`: the text is the first word that is no option. `rest`: it is every word that follows. */
  text?: 'operand' | 'rest';
}

const INTERPRETERS: Interpreter[] = [
  {
    names: /^(r?ba|da|a|z|m?k|t?c|fi)?sh$/,
    inline: /^(-[a-zA-Z]*c[a-zA-Z]*|--command=?)$/,
    valued: /^([-+][a-zA-Z]*[oO]|--rcfile|--init-file)$/,
    text: 'operand',
  },
  {
    names: /^(node|nodejs|bun|tsx|ts-node)$/,
    inline: /^(-[ep]+|--(eval|print)(=.*)?)$/s,
    valued: /^(-[rC]|--(require|import|loader|input-type|conditions|env-file))$/,
  },
  { names: /^(python|pypy)[\d.]*$/, inline: /^-[a-ln-zA-VYZ]*c/, valued: /^-[WX]$/, handsOver: /^-[a-zA-Z]*[cm]/ },
  { names: /^(perl|ruby)[\d.]*$/, inline: /^-[\dacdlnpstwW]*[eE]/, valued: /^-[Ir]$/ },
  { names: /^php[\d.]*$/, inline: /^-[rBRE]/, valued: /^-[cd]$/ },
  { names: /^(lua(jit|[\d.]*)|osascript|rscript|julia|elixir)$/, inline: /^(-e|--eval)/ },
  { names: /^(npx|su|flock|nix-shell)$/, inline: /^(-c$|--(call|command|run)\b)/ },
  { names: /^deno$/, inline: /^eval$/, text: 'operand' },
  { names: /^[gmn]?awk$/, valued: /^-[vF]$/, handsOver: /^(-f|--file)/, text: 'operand' },
  {
    names: /^(pwsh|powershell)$/,
    inline: /^-(c|com(mand)?|e|ec|encodedcommand)$/i,
    valued: /^-executionpolicy$/i,
    text: 'rest',
  },
  { names: /^cmd$/, inline: /^\/[ck]/i, text: 'rest' },
];

/** Programs that start the command in their own arguments. */
const LAUNCHERS =
  /^(env|sudo|doas|nice|nohup|time|timeout|xargs|find|stdbuf|setsid|busybox|uv|uvx|poetry|pipenv|conda|npx|npm|pnpm|yarn|bundle|mise|nix|docker|podman|kubectl|ssh)$/;

/** An option with no value attached. */
const BARE_OPTION = /^(-[a-zA-Z\d]{1,4}|--\w+)$/;

function anyOf(patterns: RegExp[]): RegExp {
  const names = patterns.map(({ source }) => source.slice(1, -1)).join('|');
  return new RegExp(String.raw`(?:^|[/\\])(${names})(?:\.exe)?$`, 'i');
}

/** These find a program's name in a word, which may also have its folder and `.exe`. */
const LAUNCHER = anyOf([LAUNCHERS]);
const INTERPRETER = anyOf(INTERPRETERS.map(({ names }) => names));

/** The words that it would run as a program; `stdin` if that is where it reads one. */
function programText({ inline, valued, handsOver, text }: Interpreter, args: Template[]): Template[] | 'stdin' {
  const found: Template[] = [];
  let wantsOperand = !inline;
  let readsStdin = false;
  for (let index = 0; index < args.length; index++) {
    const word = args[index] as Template;
    const start = typeof word[0] === 'string' ? word[0] : '';
    if (inline?.test(start)) {
      if (text === 'rest') return args.slice(index);
      found.push(word);
      if (text === 'operand') wantsOperand = true;
      else if (BARE_OPTION.test(literal(word) ?? '')) found.push(args[++index] ?? []);
      if (handsOver?.test(start)) return found;
    } else if (handsOver?.test(start)) return found;
    else if (valued?.test(literal(word) ?? '')) index++;
    else if (start === '-' || (text === 'operand' && start === '-s')) readsStdin = true;
    else if (!/^([-+]|\/\w$)/.test(start)) {
      if (wantsOperand) return [...found, word];
      return readsStdin ? 'stdin' : found;
    }
  }
  return found.length > 0 ? found : 'stdin';
}

/** The parts of a command that a shell or an interpreter would run as program text. */
export function programTextIn(argv: Template[], stdin?: Template): { program: string; text: Template }[] {
  const found: { program: string; text: Template }[] = [];
  const candidates = LAUNCHER.test(literal(argv[0]) ?? '') ? argv.length : 1;
  for (let index = 0; index < candidates; index++) {
    const program = INTERPRETER.exec(literal(argv[index]) ?? '')?.[1]?.toLowerCase();
    const interpreter = program && INTERPRETERS.find(({ names }) => names.test(program));
    if (!interpreter) continue;
    const words = programText(interpreter, argv.slice(index + 1));
    for (const text of words === 'stdin' ? [stdin ?? []] : words) found.push({ program, text });
  }
  return found;
}
