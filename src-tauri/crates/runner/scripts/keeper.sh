# shellcheck shell=sh disable=SC2154 # The engine sets the variables.
# Runs for as long as the link. It answers the engine's pulse, passes on what is written to `calls`, and ends the link's
# processes when the engine hangs up or falls silent.

for program in git grep tr tar cat cp mkfifo sleep tail; do
  command -v $program >/dev/null || { echo "lacks $program" && exit; }
done
[ -r /proc/self/environ ] || { echo "lacks /proc" && exit; }

if [ -n "$keeps_files" ]; then
  root=${XDG_CACHE_HOME:-$HOME/.cache}/muster
  # A command over SSH gets no profile, which is where toolchains add themselves.
  login_path=$("${SHELL:-sh}" -l -c 'echo; printenv PATH' </dev/null 2>/dev/null | tail -n 1)
  PATH=${login_path:-$PATH}
else
  root=/tmp/muster
  if [ ! -d "$HOME" ] || [ ! -w "$HOME" ]; then
    HOME=$root/home
    mkdir -p "$HOME"
  fi
fi
mkdir -p "$root" && chmod 700 "$root" && root=$(cd "$root" && pwd -P) || exit

# An earlier link's keeper may not have noticed the silence yet.
if [ -d "$root/$name" ]; then
  end_processes "$name/" "$root/$name"/link-*/*.group >/dev/null
  rm -rf "$root/$name"/link-*
fi
run=$root/$name/link-$link
mkdir -p "$run" && mkfifo "$run/calls" || exit

finish() {
  trap '' USR1 TERM HUP
  kill "$relay" "$reader" "$timer" 2>/dev/null
  end_processes "$name/$link/" "$run"/*.group >/dev/null 2>&1
  rm -rf "$run"
  rmdir "$root/$name" 2>/dev/null
  exit 0
}
trap finish USR1 TERM HUP
trap '' PIPE
printf 'ready\n%s\n%s\n%s\n' "$root" "$PATH" "$HOME"

cat <>"$run/calls" &
relay=$!
exec 3<&0
{
  while read -r _ && : >"$run/pulse"; do echo pulse; done
  kill -s USR1 $$
} <&3 &
reader=$!

while :; do
  sleep "$patience" >/dev/null 2>&1 &
  timer=$!
  wait $timer
  rm "$run/pulse" 2>/dev/null || finish
done
