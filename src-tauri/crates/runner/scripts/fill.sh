# shellcheck shell=sh disable=SC2154 # The engine sets the variables.
# Stores the pack on standard input, and makes the mirror hold $tree at $head. Only ignored files outlast it.

set -e
(cd "$store" && git "$@" >/dev/null && echo "$head" >>tips)
cd "$work"
rm -rf .git/mirrored .git/index.lock .git/rebase-merge .git/rebase-apply
git symbolic-ref HEAD "refs/heads/$branch"
git update-ref HEAD "$head"
[ -z "$target" ] || git update-ref "refs/heads/$target" "$base"
git read-tree --reset -u "$tree"
git clean --quiet -ffd
git ls-files -z --cached --ignored --exclude-standard >.git/forced
git reset --quiet
git update-index --add -z --stdin <.git/forced
: >.git/mirrored
