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

# Asks for a snapshot when there is something new. The engine's asking would cost it a connection each time.
watch_for_changes() {
  export GIT_INDEX_FILE="$run/$process.index"
  cp -p .git/index "$GIT_INDEX_FILE"
  looked=$run/$process.looked
  : >"$looked"
  while sleep 5 && [ -e "$run/$process.group" ]; do
    news=
    # shellcheck disable=SC3013 # dash and BusyBox have it.
    if [ .git/logs/HEAD -nt "$looked" ]; then news=commit; fi
    : >"$looked"
    news=$news$(git add --all --verbose || echo failure)
    [ -z "$news" ] || echo "changed $process" 1<>"$run/calls"
  done
}
if [ -n "$is_watched" ]; then
  watch_for_changes </dev/null >/dev/null 2>&1 &
  watcher=$!
fi

if [ -n "$is_agent" ]; then
  MUSTER_PROCESS=$mark "$program" "$@"
else
  MUSTER_PROCESS=$mark "$program" "$@" </dev/null 2>&1
fi
echo "exit $process $?" 1<>"$run/calls"
[ -z "$watcher" ] || kill "$watcher" 2>/dev/null
rm -f "$run/$process.index" "$run/$process.looked"
