# shellcheck shell=sh disable=SC2154 # The engine sets the variables.
# Finds processes by the mark in their environment, which survives `setsid` and the end of a parent.

marked() {
  grep -l "MUSTER_PROCESS=$1" /proc/[0-9]*/environ 2>/dev/null | tr -cd '0-9\n'
}

# end_processes MARK GROUP_FILE...: the groups catch a child that has cleared its environment. Prints how many it found.
end_processes() {
  mark=$1
  shift
  groups=$(cat "$@" 2>/dev/null)
  rm -f "$@"
  left=$(marked "$mark")
  # shellcheck disable=SC2086 # These are lists of numbers.
  set -- $left
  echo $#
  signal TERM
  tries=30
  while [ -n "$left" ] && [ $((tries -= 1)) -gt 0 ]; do
    sleep 0.1
    left=$(marked "$mark")
  done
  signal KILL
}

signal() {
  for target in $left $groups; do
    kill -s "$1" -- "$target" 2>/dev/null
  done
  return 0
}
