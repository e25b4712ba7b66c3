import { suggest } from '../language/diagnostics.ts';
import type { Project } from '../project/api.ts';
import { own } from '../schema/json.ts';
import { insist, parse } from './arguments.ts';
import { COMMANDS, flagsOf, RUN } from './commands.ts';
import { complain, troubleOf } from './failure.ts';
import { commandHelp, overview } from './help.ts';
import { EXIT, type Invocation, isOn, misuse } from './invocation.ts';
import { Unwritable } from './outlets.ts';
import { present, print, tell } from './output.ts';
import { printable } from './style.ts';

/** What the completion scripts call, with the words typed so far. */
const COMPLETE = '__complete';

const READING = ['show', 'log', 'trace', 'receipt', 'verify'];

function guardProcess(): void {
  process.on('uncaughtException', (error) => {
    complain({ json: false }, troubleOf(error));
    tell(['A run that was under way can be resumed. See: heddle runs']);
    process.exit(EXIT.failed);
  });
}

function showHelp(invocation: Invocation, lines: string[]): void {
  present(invocation, { help: printable(lines.join('\n')) }, () => lines);
}

async function dispatch(argv: string[], program: string, invocation: Invocation): Promise<number | void> {
  const [first] = argv;
  if (first === COMPLETE) {
    const { candidates } = await import('./completion.ts');
    return print(await candidates([...(program === 'wf' ? ['run'] : []), ...argv.slice(1)], invocation));
  }
  if (first === '--version' || first === '-v') {
    const { version } = await import('./version.ts');
    return present(invocation, { version }, () => [version]);
  }
  const at = argv.findIndex((text) => !['--json', '--help', '-h', 'help'].includes(text));
  const name = program === 'wf' ? 'run' : argv[at];
  if (name === undefined) return showHelp(invocation, overview());
  const command = own(COMMANDS, name);
  if (!command) {
    const guess = suggest(name, Object.keys(COMMANDS), 'A workflow runs with: heddle run NAME. See: heddle --help');
    throw misuse(`There is no command "${name}". ${guess}`);
  }
  if (program !== 'wf') {
    invocation.name = `heddle ${name}`;
    invocation.argv = [...argv.slice(0, at).map((text) => (text === 'help' ? '--help' : text)), ...argv.slice(at + 1)];
  }
  const known = flagsOf(command);
  const parsed = parse(invocation.argv, known);
  Object.assign(invocation, { words: parsed.words, flags: parsed.flags, json: isOn(parsed, 'json') });
  const [target] = parsed.words;
  // A workflow adds flags of its own, so `run` judges the line and makes the help itself.
  if (command === RUN && target !== undefined) return (await command.load())(invocation);
  if (isOn(parsed, 'help')) return showHelp(invocation, commandHelp(invocation.name, command));
  const listing = program === 'wf' && argv.every((text) => text === '--json');
  if (listing) return (await import('./commands/catalog.ts')).list(invocation);
  insist(parsed, known, invocation.name, command.usage);
  return (await command.load())(invocation);
}

/** A run whose id starts with `issue-12` is on that issue's branch, and not on this machine. */
async function projectFor({ name, words }: Pick<Invocation, 'name' | 'words'>): Promise<Project> {
  const command = name.replace('heddle ', '');
  const issue =
    own(COMMANDS, command)?.usage.startsWith('RUN') && /^issue-(\d+)(-[\da-f]*)?$/.exec(words[0] ?? '')?.[1];
  if (!issue) return (await import('../project/project.ts')).openProject({});
  if (READING.includes(command)) return (await import('../github/handle.ts')).openIssue(Number(issue));
  throw misuse(`${words[0]} runs on GitHub, and only a /heddle comment on issue ${issue} changes it.`);
}

function explainFailure(form: { json: boolean }, error: unknown): number {
  if (error instanceof Unwritable) {
    complain({ json: false }, troubleOf(error.cause));
    return EXIT.failed;
  }
  try {
    complain(form, troubleOf(error));
  } catch {
    complain({ json: false }, troubleOf(error));
  }
  return EXIT.refused;
}

/** Never throws: a failure is one message, and `process.exitCode`. */
export async function main(argv: string[], program: 'heddle' | 'wf'): Promise<void> {
  guardProcess();
  let opened: Project | undefined;
  const project = async (): Promise<Project> => (opened ??= await projectFor(invocation));
  const invocation = { name: program, argv, words: [], flags: new Map(), json: argv.includes('--json'), project };
  try {
    process.exitCode = (await dispatch(argv, program, invocation)) ?? EXIT.ok;
  } catch (error) {
    process.exitCode = explainFailure(invocation, error);
  } finally {
    opened?.close();
  }
}
