export interface Shape {
  stdin: boolean;
  separate: boolean;
  /** The command has a process namespace, which ends with it, and reports on descriptor 3. */
  namespaced?: boolean;
}

/** The descriptor of the first of a plan's inputs. */
export const FIRST_INPUT = 4;

/** Without a namespace, a process that has left the group is known by a variable that it inherited. */
const END_STRAYS = `PATH=/usr/bin:/bin:$PATH
  if [ -d /proc/self ]; then strays=$(grep -l "HEDDLE_TREE=$0" /proc/[0-9]*/environ | cut -d/ -f3)
  else strays=$(ps -AEww -o pid= -o command= | grep "HEDDLE_TREE=$0" | awk '{print $1}'); fi
  kill -9 $strays`;

/**
 * A small shell stands between the engine and the command. It ends the whole tree when descriptor 3 closes, as it does
 * however the engine dies. And it gives the command real pipes: Node has only sockets, on which `> /dev/stderr` fails, and
 * cannot give one of them to both stdout and stderr. Its arguments are a mark, the path of `cat`, and the command's words.
 */
export function scriptFor({ stdin, separate, namespaced }: Shape): string {
  const relay = `(trap '' TERM INT; exec "$relay" 3>&-)`;
  const prepare = namespaced ? '' : 'export HEDDLE_TREE="$0"; exec 3>&-;';
  const command = `{ (trap - TERM INT; ${prepare} exec "$@" 2>&${separate ? 7 : 1} 6>&- 7>&-); echo "exit $?" >&3; }`;
  const output = separate ? `{ ${command} 7>&1 >&8 8>&- | ${relay} >&6; } 8>&1` : command;
  return `relay=$1; shift; exec 6>&2 2>/dev/null; trap '' TERM INT
    { trap '' TERM; read -r line <&3; ${namespaced ? '' : END_STRAYS}
      kill -9 0; } >/dev/null 6>&- &
    ${stdin ? '"$relay" 3>&- 6>&- |' : ''} ${output} | ${relay}
    kill -9 $!; wait`;
}
