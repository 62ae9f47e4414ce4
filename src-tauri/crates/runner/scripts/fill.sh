# shellcheck shell=sh disable=SC2154 # The engine sets the variables.
# Stores the pack on standard input, and makes the mirror hold $tree at $head. Ignored files stay, and edits are stashed.

set -e
(cd "$store" && git "$@" >/dev/null && echo "$head" >>tips)
cd "$work"
rm -f .git/index.lock
if [ -f .git/mirrored ] && [ -n "$keeps_edits" ]; then
  git stash --quiet --include-untracked >/dev/null 2>&1 || true
fi
rm -rf .git/mirrored .git/rebase-merge .git/rebase-apply
git symbolic-ref HEAD "refs/heads/$branch"
git update-ref HEAD "$head"
[ -z "$refs" ] || printf %s "$refs" | git update-ref --stdin
git read-tree --reset -u "$tree"
git clean --quiet -ffd
git ls-files -z --cached --ignored --exclude-standard >.git/forced
git reset --quiet
git update-index --add -z --stdin <.git/forced
: >.git/mirrored
