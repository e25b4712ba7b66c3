import { shellWord } from '../../program/shell-word.ts';
import { FIRST_INPUT } from './supervisor-script.ts';

// The script of a standing supervisor, which it reads piece by piece. Its first argument is the path of `cat`. A pipeline
// would cost a process for each of its parts, so its pipes are here-documents, which are opened for writing through /proc.

/** One command. `argv` starts bubblewrap. */
interface Turn {
  argv: string[];
  inputs: Buffer[];
  stdin?: string;
  separate: boolean;
  /** Ends each stream of the output. */
  mark: string;
}

const [SPARE, ERROR_SOCKET, OUTPUT, ERRORS, GATE] = [5, 6, 7, 8, 9];
/** What a pipe holds at the least. */
const PIPE_BYTES = 4096;

/** Runs `script` with a new, empty pipe to read on `descriptor`. */
function withPipe(descriptor: number, script: string): string {
  return `{ read -r line <&${descriptor}; ${script}\n} ${descriptor}<<END\n\nEND\n`;
}

/** Makes `descriptor` a new pipe that leads to the socket `target`. */
function relaying(descriptor: number, target: number): string {
  const closed = [SPARE, 3, OUTPUT, ERRORS, GATE].map((each) => `${each}>&-`).join(' ');
  const relay = `exec "$relay" <&${SPARE} >&${target} ${closed} & helpers="$helpers $!"`;
  return withPipe(SPARE, `exec ${descriptor}>/proc/self/fd/${SPARE}; ${relay}`);
}

/** Runs `script` with `bytes` to read on `descriptor`. `printf` is part of the shell, so they show in no process list. */
function feeding(descriptor: number, bytes: Buffer, script: string): string {
  const inOctal = (byte: string): string => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  const print = `printf '${bytes.toString('latin1').replace(/^-|[^ -~]|['%\\]/g, inOctal)}'`;
  const writer = bytes.length > PIPE_BYTES ? `{ ${print} & helpers="$helpers $!"; }` : print;
  return withPipe(descriptor, `${writer} >/proc/self/fd/${descriptor}; ${script}`);
}

/**
 * Each line on descriptor 3 lets one command through the gate, and its end ends everything. Bubblewrap would also go on at
 * the gate's end, so that is open for writing too. A shell whose here-documents are files reports a failure to start.
 */
export const OPENING = `relay=$1; exec ${ERROR_SOCKET}>&2 2>/dev/null; trap 'echo "exit 1" >&3' EXIT
  ${withPipe(SPARE, `[ -p /proc/self/fd/${SPARE} ] || exit; exec ${GATE}<>/proc/self/fd/${SPARE}`)}
  trap - EXIT
  { trap '' TERM; while read -r line <&3; do echo >&${GATE}; done; kill -9 0; } >/dev/null ${ERROR_SOCKET}>&- &
  ${relaying(OUTPUT, 1)}`;

/** The outer braces make a turn that was cut short a syntax error, and not another command. */
export function turn({ argv: [bwrap = '', ...rest], inputs, stdin, separate, mark }: Turn): string {
  const words = [bwrap, '--block-fd', String(GATE), ...rest].map(shellWord).join(' ');
  const streams = `>&${OUTPUT} 2>&${separate ? ERRORS : OUTPUT} ${ERROR_SOCKET}>&- ${OUTPUT}>&- ${ERRORS}>&-`;
  let command = `${words} ${streams}; echo "exit $?" >&3`;
  command = stdin === undefined ? `{ ${command}; } </dev/null\n` : feeding(0, Buffer.from(stdin), command);
  for (const [index, input] of inputs.entries()) command = feeding(FIRST_INPUT + index, input, command);
  return `{ ${separate ? relaying(ERRORS, ERROR_SOCKET) : ''} ${command}
    exec ${OUTPUT}>&- ${ERRORS}>&-; wait $helpers; helpers=
    printf ${mark}; ${separate ? `printf ${mark} >&${ERROR_SOCKET}` : ''}
    ${relaying(OUTPUT, 1)} }\n`;
}
