import { own } from '../../schema/json.ts';
import { type Invocation, misuse, word } from '../invocation.ts';
import { present } from '../output.ts';

/** Each passes the words up to the cursor to `__complete`, and falls back on file names. */
const SCRIPTS: Record<string, string> = {
  bash: String.raw`_heddle() {
  local line=$COMP_LINE words word
  line=%{line:0:COMP_POINT}
  read -ra words <<< "$line"
  [[ $line == *' ' ]] && words+=('')
  # Bash replaces only what follows a character such as @ or =.
  local typed=%{words[%{#words[@]}-1]}
  local kept=%{typed%"$2"}
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("$(printf %q "%{word#"$kept"}")")
  done < <("$1" __complete "%{words[@]:1}" 2>/dev/null)
}
complete -o default -F _heddle heddle wf`,
  zsh: `#compdef heddle wf
_heddle() {
  local -a found
  found=(%{(f)"$("%{words[1]}" __complete "%{(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _heddle heddle wf`,
  fish: `function __heddle_complete
  set -l words (commandline -opc)
  set -l typed (commandline -ct)
  set -l program $words[1]
  set -e words[1]
  set -l found ($program __complete $words "$typed" 2>/dev/null)
  if set -q found[1]
    printf '%s\\n' $found
  else
    __fish_complete_path "$typed"
  end
end
complete -c heddle -f -a '(__heddle_complete)'
complete -c wf -f -a '(__heddle_complete)'`,
};

export async function completion(invocation: Invocation): Promise<void> {
  const shell = word(invocation, 0);
  // The scripts write `%{` for the shell's dollar and brace, which a template literal would take for its own.
  const script = own(SCRIPTS, shell)?.replaceAll('%{', '${');
  if (!script) throw misuse(`There is no completion for "${shell}". Choose bash, zsh or fish.`);
  present(invocation, { script }, () => [script]);
}
