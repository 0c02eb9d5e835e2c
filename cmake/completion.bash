# shellcheck shell=bash
# Bash completion for warpfarm. Commands, options and built-in names come from the program's own help and lists.
# Anything else falls back to file names.

# _warpfarm_names PROGRAM LIST...: the first column of each table of `warpfarm list`.
_warpfarm_names() {
  local list
  for list in "${@:2}"; do "$1" list "$list" 2>/dev/null | awk 'NR > 1 && /^[^ ]/ { print $1 } /^$/ { exit }'; done
}

# The machine's parameters and the built-in kernels', each with its =.
_warpfarm_settings() {
  _warpfarm_names "$1" params | sed 's/$/=/'
  "$1" list kernels 2>/dev/null | sed -n 's/^  *\([a-z_0-9]*=\).*/\1/p'
}

# _warpfarm_values PROGRAM FLAG VALUE: what may follow a flag. VALUE is as the help shows it.
_warpfarm_values() {
  case $2:$3 in
  --arch:*) _warpfarm_names "$1" archs ;;
  --workload:NAME* | --with:*) _warpfarm_names "$1" kernels ;;
  --metric:*) _warpfarm_names "$1" metrics ;;
  --set:*) _warpfarm_settings "$1" ;;
  --baseline:*) echo workload= arch= design= && _warpfarm_settings "$1" ;;
  *:COL) echo workload arch design speedup && _warpfarm_settings "$1" | tr -d = && _warpfarm_names "$1" metrics ;;
  *:[[:lower:]]*'|'*) tr '|' ' ' <<<"$3" ;;
  esac
}

# _warpfarm_operands PROGRAM COMMAND HELP
_warpfarm_operands() {
  case $2 in
  sim) _warpfarm_names "$1" kernels ;;
  run) _warpfarm_names "$1" jobs ;;
  show) _warpfarm_names "$1" archs kernels jobs ;;
  list) sed -n '1s/^usage: warpfarm list \([^ ]*\).*/\1/p' <<<"$3" | tr '|' ' ' ;;
  esac
}

_warpfarm() {
  local program=${1/#\~/$HOME} command=${COMP_WORDS[1]} word=$2 flag=$3 help options value='' words='' before=''
  [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]} # bash splits --arch=v at the =
  if ((COMP_CWORD == 1)) || [[ $command == help ]]; then
    words="$("$program" --help 2>/dev/null | sed -n '/^Commands:$/,/^$/s/^  \([^ ]*\).*/\1/p') --help --version"
  elif help=$("$program" "$command" --help 2>/dev/null); then
    options=$(sed -n '/^Options:$/,/^$/s/^  \(-[^ ]* [^ ]*\).*/\1/p' <<<"$help")
    value=$(awk -v flag="$flag" '$1 == flag { print $2 }' <<<"$options")
    if [[ $value ]]; then
      words=$(_warpfarm_values "$program" "$flag" "$value")
    elif [[ $word == -* ]]; then
      words="$(cut -d ' ' -f 1 <<<"$options") --help"
    elif [[ $3 != = && ${COMP_WORDS[COMP_CWORD]} != = ]]; then
      words=$(_warpfarm_operands "$program" "$command" "$help")
    fi
  fi
  [[ $value == A,B ]] && before=${word%"${word##*,}"}
  mapfile -t COMPREPLY < <(compgen -P "$before" -W "$words" -- "${word#"$before"}" | awk '!seen[$0]++')
  if [[ $value == NAME=* ]]; then
    compopt -o nospace 2>/dev/null
  elif ((COMP_CWORD > 1 && ${#COMPREPLY[@]})) && [[ $word != -* && ${value:+$flag} =~ ^(--arch|--workload|--with)?$ &&
    $command =~ ^(sim|run|show|fit)$ ]]; then
    # A built-in's name must not hide the files that start alike.
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
    compopt -o filenames 2>/dev/null
  fi
  return 0
}

complete -o default -F _warpfarm warpfarm
