# shellcheck shell=sh disable=SC2154 # The engine sets the variables.
# Prints the mirror's commit and tree, and then a pack of what the engine lacks, if they are not $head and $tree.

# Status 1 means that a file could not be read, or went away meanwhile.
git add --all --ignore-errors >&2 || [ $? = 1 ]
new_tree=$(git write-tree)
new_head=$head
if [ ! -d .git/rebase-merge ] && [ ! -d .git/rebase-apply ]; then
  new_head=$(git rev-parse --quiet --verify HEAD || echo "$head")
fi
echo "$new_head $new_tree"
if [ "$new_head $new_tree" != "$head $tree" ]; then
  printf '%s\n' "$new_head" "$new_tree" "^$head" "^$tree" | git pack-objects --quiet --revs --thin --stdout
fi
