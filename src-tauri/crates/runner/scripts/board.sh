# shellcheck shell=sh
# The board's MCP server, as an agent starts it: `sh -c THIS RUN PROCESS MARK`. The engine joins the other ends of its pipes.

export MUSTER_PROCESS="$2" PATH="$PATH:/usr/bin:/bin"
pipes=$0/board-$$
rm -f "$pipes.up" "$pipes.down"
mkfifo "$pipes.up" "$pipes.down" || exit
echo "board $1 $$" 1<>"$0/calls"
exec 3<&0
cat <&3 >"$pipes.up" &
exec cat "$pipes.down"
