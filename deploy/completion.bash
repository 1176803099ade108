# shellcheck shell=bash disable=SC2016
# Bash completion for errsift and errsiftd, read from the program's own --help.
_errsift() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} help choices
  local -a command=("${COMP_WORDS[0]}")
  local -r subcommands='/^Subcommands:/,$s/^  \([a-z-]*\) .*/\1/p'
  help=$("${command[@]}" --help 2>/dev/null)
  for given in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    sed -n "$subcommands" <<<"$help" | grep -qxFe "$given" || continue
    command+=("$given")
    help=$("${command[@]}" --help 2>/dev/null)
  done
  if [[ $word == -* ]]; then
    choices=$(grep -oE -- '^  (-.,)?--[a-z-]+' <<<"$help" | grep -oE -- '--.*')
  elif [[ $before == --* ]]; then
    choices=$(grep -Fe "  $before " <<<"$help" | sed -n 's/^[^{]*{\([a-z,]*\)}.*/\1/p' | tr , ' ')
  else
    choices=$(sed -n "$subcommands" <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _errsift errsift errsiftd
