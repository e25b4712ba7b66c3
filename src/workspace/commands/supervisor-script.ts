import { shellWord } from '../../program/shell-word.ts';
import { isExecutable, systemProgram } from '../programs.ts';

// A small shell stands between the engine and the command. It ends the whole tree when descriptor 3 closes, as it does
// however the engine dies. And it gives the command real pipes: Node has only sockets, on which `> /dev/stderr` fails, and
// cannot give one of them to both stdout and stderr.

export interface Shape {
  stdin: boolean;
  separate: boolean;
  /** The command has a process namespace, which ends with it, and reports on descriptor 3. */
  namespaced?: boolean;
}

/** The descriptor of the first of a plan's inputs. */
export const FIRST_INPUT = 4;
/** A line on this descriptor of a standing supervisor lets the command begin, once its sandbox is made. */
export const GATE = 9;

/** Without a namespace, a process that has left the group is known by a variable that it inherited. */
const END_STRAYS = `PATH=/usr/bin:/bin:$PATH
  if [ -d /proc/self ]; then strays=$(grep -l "HEDDLE_TREE=$0" /proc/[0-9]*/environ | cut -d/ -f3)
  else strays=$(ps -AEww -o pid= -o command= | grep "HEDDLE_TREE=$0" | awk '{print $1}'); fi
  kill -9 $strays`;

/** What every supervisor does first. */
export function opening(namespaced = false): string {
  const cat = isExecutable('/bin/cat') ? '/bin/cat' : (systemProgram('cat', process.env) ?? 'cat');
  return `relay=${shellWord(cat)}; exec 6>&2 2>/dev/null; trap '' TERM INT
    { trap '' TERM; read -r line <&3; ${namespaced ? '' : END_STRAYS}
      kill -9 0; } >/dev/null 6>&- &\n`;
}

/** Makes a subshell the command, whose words are the shell's arguments. */
function starting({ separate, namespaced }: Omit<Shape, 'stdin'>): string {
  const prepare = namespaced ? '' : 'export HEDDLE_TREE="$0"; exec 3>&-;';
  return `trap - TERM INT; ${prepare} exec "$@" 2>&${separate ? 7 : 1} 6>&- 7>&-`;
}

function reported(command: string): string {
  return `{ ${command}; echo "exit $?" >&3; }`;
}

function relayed(command: string, separate: boolean): string {
  const relay = `(trap '' TERM INT; exec "$relay" 3>&-)`;
  return `${separate ? `{ { ${command}; } 7>&1 >&8 8>&- | ${relay} >&6; } 8>&1` : command} | ${relay}`;
}

/** For a supervisor of one command, whose arguments are a mark and the command's words. */
export function scriptFor(shape: Shape): string {
  return `${opening(shape.namespaced)}
    ${shape.stdin ? '"$relay" 3>&- 6>&- |' : ''} ${relayed(reported(`(${starting(shape)})`), shape.separate)}
    kill -9 $!; wait`;
}

/** One command of a standing supervisor. */
interface Turn {
  argv: string[];
  inputs: Buffer[];
  stdin?: string;
  separate: boolean;
  /** Ends each stream of the output. */
  mark: string;
}

/** `printf` is part of the shell, so the bytes show in no process list. */
function printing(bytes: Buffer): string {
  const inOctal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return `printf '${bytes.toString('latin1').replace(/^-|[^ -~]|['%\\]/g, inOctal)}'`;
}

/** The outer braces make a turn that was cut short a syntax error, and not another command. */
export function turn({ argv: [bwrap = '', ...words], inputs, stdin, separate, mark }: Turn): string {
  // Bubblewrap would take the engine's death for leave to begin, if it read the gate itself.
  const gate = `{ read -r line <&${GATE} || kill -9 0; echo; }`;
  let command = reported(`${gate} | { ${starting({ separate, namespaced: true })} ${GATE}<&0 <&8 8<&-; }`);
  command = stdin === undefined ? `${command} 8</dev/null` : `${printing(Buffer.from(stdin))} | ${command} 8<&0`;
  for (const [index, input] of inputs.entries()) {
    command = `${printing(input)} | { ${command}; } ${FIRST_INPUT + index}<&0`;
  }
  const argv = [bwrap, '--block-fd', String(GATE), ...words].map(shellWord).join(' ');
  const marks = `printf ${mark}; ${separate ? `printf ${mark} >&6;` : ''}`;
  return `{ set -- ${argv}; ${relayed(command, separate)}; ${marks} } </dev/null\n`;
}
