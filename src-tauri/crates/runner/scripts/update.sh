# shellcheck shell=sh disable=SC2154 # The engine sets the variables.
# Stores the pack on standard input, and changes the files from $from to $tree. If one of those has been edited since,
# it changes none. $head is empty unless the branch has moved on the engine's machine.

git "$@" >/dev/null
git read-tree --reset "$from"
git update-index -q --ignore-submodules --refresh >/dev/null || true
git read-tree -m -u "$from" "$tree"
git ls-files -z --cached --ignored --exclude-standard >.git/forced
(
  unset GIT_INDEX_FILE
  [ -z "$head" ] || git reset --quiet "$head"
  [ -z "$refs" ] || printf %s "$refs" | git update-ref --stdin
  [ ! -s .git/forced ] || git update-index --add --remove -z --stdin <.git/forced
)
