# shellcheck shell=sh disable=SC2154 # The engine sets the variables.
# Enters the mirror, and gives git a copy of its index, so that the agent's own is never touched or locked.

set -e
cd "$work"
export GIT_INDEX_FILE="$run/index-$$"
trap 'rm -f "$GIT_INDEX_FILE"' EXIT
[ ! -f .git/index ] || cp -p .git/index "$GIT_INDEX_FILE"
