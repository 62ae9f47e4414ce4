# shellcheck shell=sh disable=SC2154 # The engine sets the variables.
# Prints the mirror's commit, tree and stash, and then a pack of what the engine lacks, if they are not $head and $tree.

# Status 1 means that a file could not be read, or went away meanwhile.
git add --all --ignore-errors >&2 || [ $? = 1 ]
new_tree=$(git write-tree)
new_head=$head
if [ ! -d .git/rebase-merge ] && [ ! -d .git/rebase-apply ]; then
  new_head=$(git rev-parse --quiet --verify HEAD || echo "$head")
fi
stash=
[ ! -f .git/logs/refs/stash ] || stash=$(git rev-parse --quiet --verify refs/stash || true)
echo "$new_head $new_tree $stash"
if [ "$new_head $new_tree" != "$head $tree" ]; then
  {
    printf '%s\n' "$new_head" "$new_tree"
    # No ref holds the last tree, so `git gc` may have deleted it.
    for known in "$head" "$tree"; do ! git cat-file -e "$known" || echo "^$known"; done
  } | git pack-objects --quiet --revs --thin --stdout
fi
