# Bash completion for lockstep. Every word comes from the program's own help, so none can go stale.

_lockstep_words() {
  local program=$1 verb=$2 before=$3 word=$4
  if ((COMP_CWORD == 1)); then
    "$program" --help | sed -n '/^Usage/,/^For example/s/^  \([a-z]*\) .*/\1/p'
  elif [[ $before == --strategy ]]; then
    "$program" strategies | sed -n 's/^\([a-z][a-z-]*\)  .*/\1/p'
  elif [[ $before == --variant ]]; then
    "$program" strategies | sed -n 's/^  --variant \([a-z-]*\) .*/\1/p'
  elif [[ $word == -* ]]; then
    "$program" "$verb" --help | sed -n 's/^  --\[no-\]\([a-z-]*\).*/--\1 --no-\1/p; s/^  \(--[a-z-][a-z-]*\) .*/\1/p'
  elif [[ $before =~ ^--[a-z-]+$ ]]; then
    # The flag's help, on one line, may end in "One of a, b, c".
    "$program" "$verb" --help | sed -z 's/\n    */ /g' |
      sed -n "s/^  $before .*One of \([a-z0-9, -]*\).*/\1/p" | tr -d ,
  fi
}

_lockstep() {
  local word=${COMP_WORDS[COMP_CWORD]} words
  words=$(_lockstep_words "${COMP_WORDS[0]}" "${COMP_WORDS[1]}" "${COMP_WORDS[COMP_CWORD - 1]}" "$word" 2>/dev/null)
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -o default -F _lockstep lockstep lockstep-mpi
