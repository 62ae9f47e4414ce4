# shellcheck shell=sh disable=SC2154 # The engine sets the variables.
# Runs "$@" in the mirror. Its exit goes through the keeper, since a child that it leaves may hold its streams open.

cd "$work" || exit
program=$1
shift
# A path of the engine's machine may mean nothing here.
command -v "$program" >/dev/null || program=${program##*/}
command -v "$program" >/dev/null || { echo missing && exit; }
echo "-$$" >"$run/$process.group" || exit
echo started

if [ -n "$is_agent" ]; then
  MUSTER_PROCESS=$mark "$program" "$@"
else
  MUSTER_PROCESS=$mark "$program" "$@" </dev/null 2>&1
fi
echo "exit $process $?" 1<>"$run/calls"
