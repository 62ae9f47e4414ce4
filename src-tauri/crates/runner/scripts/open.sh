# shellcheck shell=sh disable=SC2154 # The engine sets the variables.
# Makes the mirror's repository if there is none. Prints whether it has files yet, and then the commits in the store.

set -e
[ -d "$store" ] || git init --quiet --bare --template= "$store"
[ -z "$shallow" ] || printf %s "$shallow" >"$store/shallow"
if [ ! -d "$work/.git" ]; then
  git init --quiet --template= "$work"
  echo "$store/objects" >"$work/.git/objects/info/alternates"
fi
cd "$work"
[ -z "$shallow" ] || printf %s "$shallow" >.git/shallow
mkdir -p .git/info
printf '%s\n' "$ignored" >.git/info/exclude
while [ $# -gt 0 ]; do
  git config "$1" "$2"
  shift 2
done
if [ -f .git/mirrored ]; then echo filled; else echo empty; fi
tail -n 20 "$store/tips" 2>/dev/null || true
