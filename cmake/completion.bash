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

# _warpfarm_words PROGRAM COMMAND FLAG WORD: what may stand there. FLAG is the word before.
_warpfarm_words() {
  local help
  help=$("$1" "$2" --help 2>/dev/null) || return
  case $3 in
  --arch) _warpfarm_names "$1" archs ;;
  --workload | --with) _warpfarm_names "$1" kernels ;;
  --metric) _warpfarm_names "$1" metrics ;;
  --set) _warpfarm_settings "$1" ;;
  *)
    [[ $3 == -* && $help == *$'\n  '"$3 "[!\ ]* ]] && return # it takes a value of another kind
    case $2:$4 in
    *:-*) sed -n '/^Options:$/,/^$/s/^  \(-[^ ]*\).*/\1/p' <<<"$help" && echo --help ;;
    sim:*) _warpfarm_names "$1" kernels ;;
    run:*) _warpfarm_names "$1" jobs ;;
    show:*) _warpfarm_names "$1" archs kernels jobs ;;
    list:*) sed -n '1s/^usage: warpfarm list \([^ ]*\).*/\1/p' <<<"$help" | tr '|' '\n' ;;
    esac
    ;;
  esac
}

_warpfarm() {
  local program=${1/#\~/$HOME} word=$2 flag=$3 words
  [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]} # bash splits --arch=v at the =
  if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
    words="$("$program" --help 2>/dev/null | sed -n '/^Commands:$/,/^$/s/^  \([^ ]*\).*/\1/p') --help --version"
  else
    words=$(_warpfarm_words "$program" "${COMP_WORDS[1]}" "$flag" "$word")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  if [[ $flag == --set ]]; then
    compopt -o nospace 2>/dev/null
  elif ((COMP_CWORD > 1 && ${#COMPREPLY[@]})) && [[ $word != -* && $flag != --metric && ${COMP_WORDS[1]} != list ]]; then
    # A built-in's name must not hide the files that start alike.
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
    compopt -o filenames 2>/dev/null
  fi
  return 0
}

complete -o default -F _warpfarm warpfarm
